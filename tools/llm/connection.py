"""Which model to call, where, and within what limits."""

import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from clozebot.tools.llm.errors import LLMError
from clozebot.tools.llm.meter import Meter

OPENAI_HOST = "api.openai.com"
OPENAI_URL = f"https://{OPENAI_HOST}/v1"

Api = Literal["auto", "responses", "chat"]


@dataclass(frozen=True)
class LLM:
    """Making one checks nothing and reads no variable, so a bad setting fails only the work that needs an LLM."""

    model: str
    api_key: str = field(default="", repr=False)
    base_url: str = OPENAI_URL
    api: Api = "auto"
    """`auto` becomes `responses` at OpenAI's own address, and `chat` at any other."""
    timeout: float = 120
    """Seconds for one call."""
    concurrency: int = 4
    """The most calls that one piece of work has open at a time."""
    max_tokens: int = 4096
    """The cap on one answer, hidden reasoning included."""
    temperature: float | None = None
    """The agent's. The judge never sends one, since its votes have to differ."""
    meter: Meter = field(default_factory=Meter, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.api == "auto":
            object.__setattr__(self, "api", "responses" if self.is_openai else "chat")

    @property
    def host(self) -> str:
        """Safe to show, unlike the address, which can hold a password. Empty if the address is not valid."""
        try:
            address = urlsplit(self.base_url)
            is_valid = address.scheme in ("http", "https") and address.port != 0
        except ValueError:
            return ""
        is_valid = is_valid and self.base_url.isprintable() and " " not in self.base_url
        return (address.hostname or "") if is_valid else ""

    @property
    def is_openai(self) -> bool:
        """Regional addresses count too."""
        return f".{self.host}".endswith(f".{OPENAI_HOST}")

    @property
    def identity(self) -> tuple[str, str]:
        """Who answers, which is what a cache goes by."""
        return self.model, self.base_url.rstrip("/")

    @property
    def bearer(self) -> str:
        """The key to hand to a client, which insists on one even where the server does not."""
        return self.api_key or "none"

    def check(self) -> None:
        """Raise LLMError, naming the variable, if no call could succeed."""
        if not self.host:
            raise LLMError("OPENAI_BASE_URL is not valid: give an address such as http://localhost:11434/v1.")
        if self.is_openai and not self.api_key:
            raise LLMError("CLOZEBOT_LLM_MODEL needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server.")
        if not re.fullmatch("[!-~]*", self.api_key):
            raise LLMError("OPENAI_API_KEY holds a space or a character that no key has. Paste it again.")
        if self.concurrency < 1:
            raise LLMError("CLOZEBOT_LLM_CONCURRENCY is not valid: give 1 or more.")
