"""Settings, from environment variables or a .env file in the current folder."""

import re
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, PrivateAttr, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from clozebot.bot.classroom.tokens import DAILY_LIMITS
from clozebot.tools.devices import Backend, Device
from clozebot.tools.errors import InputError
from clozebot.tools.llm.connection import LLM, OPENAI_URL, Api

VERDICTS_FOLDER = "verdicts"
_HOST_AND_PORT = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*)):([0-9]{1,5})", re.ASCII)


class _Variables(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )


class _OpenAIVariables(_Variables):
    """Other programs set these too, so any value is accepted until an LLM is called."""

    model_config = SettingsConfigDict(env_prefix="OPENAI_", str_strip_whitespace=False)

    api_key: str = Field("", repr=False)
    base_url: str = ""


class Settings(_Variables):
    model_config = SettingsConfigDict(env_prefix="CLOZEBOT_")

    data_dir: Path = Field(default_factory=lambda: user_data_path("clozebot"))
    device: str | None = None
    backend_url: str | None = Field(None, pattern=r"^https?://[^/@]+(/.*)?$")
    backend_token: SecretStr | None = None
    jobs: int | None = Field(None, ge=1, le=20)
    preload: bool = True
    monitoring: str = "127.0.0.1:9464"
    discord_token: SecretStr | None = None
    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_api_url: str = Field("https://slack.com/api/", pattern=r"^https?://.+/$")
    llm_model: str | None = None
    llm_api: Api = "auto"
    llm_timeout: float = Field(LLM.timeout, gt=0, le=86_400)
    llm_concurrency: int = Field(LLM.concurrency, ge=1, le=100)
    llm_max_tokens: int = Field(LLM.max_tokens, ge=16)
    llm_temperature: float | None = Field(None, ge=0, le=2)
    llm_user_tokens: int = Field(DAILY_LIMITS.user, ge=0)
    llm_workspace_tokens: int = Field(DAILY_LIMITS.workspace, ge=0)
    llm_total_tokens: int = Field(DAILY_LIMITS.bot, ge=0)

    _openai: _OpenAIVariables = PrivateAttr(default_factory=_OpenAIVariables)

    @field_validator("device")
    @classmethod
    def _known_device(cls, device: str | None) -> str | None:
        if device and not re.fullmatch(r"cpu|mps|cuda(:[0-9]+)?", device.lower()):
            raise ValueError("give cpu, mps, cuda or cuda:N")
        return device and device.lower()

    @field_validator("monitoring")
    @classmethod
    def _usable_address(cls, address: str) -> str:
        _host_and_port(address)
        return address

    @property
    def monitoring_address(self) -> tuple[str, int] | None:
        return _host_and_port(self.monitoring)

    @property
    def models_device(self) -> Device:
        """The server if one is named, or else this machine's device."""
        if not self.backend_url:
            return self.device
        return Backend(self.backend_url, self.backend_token.get_secret_value().strip() if self.backend_token else "")

    @property
    def database(self) -> Path:
        return self.data_dir.expanduser() / "clozebot.sqlite3"

    @property
    def heartbeat(self) -> Path:
        """A file that `serve` keeps touching while it is healthy."""
        return self.database.with_name("heartbeat")

    @property
    def verdict_cache(self) -> Path:
        """The folder of the LLM judge's votes, and of cached results."""
        return self.database.with_name(VERDICTS_FOLDER)

    @property
    def llm(self) -> LLM | None:
        """None unless a model is named: a stray key alone must not send text or spend money."""
        if not self.llm_model:
            return None
        return LLM(
            model=self.llm_model,
            api_key=self._openai.api_key.strip(),
            base_url=self._openai.base_url.strip() or OPENAI_URL,
            api=self.llm_api,
            timeout=self.llm_timeout,
            concurrency=self.llm_concurrency,
            max_tokens=self.llm_max_tokens,
            temperature=self.llm_temperature,
        )


def _host_and_port(address: str) -> tuple[str, int] | None:
    if address.lower() == "off":
        return None
    if not (found := _HOST_AND_PORT.fullmatch(address)) or int(found[3]) > 65_535:
        raise ValueError("give a host and a port, such as 127.0.0.1:9464, or off")
    return found[1] or found[2], int(found[3])


def load_settings() -> Settings:
    """Raises InputError, which names the variable at fault and never its value."""
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name, reason = str(problem["loc"][0]).upper(), problem["msg"].removeprefix("Value error, ")
        raise InputError(f"CLOZEBOT_{name} is not valid: {reason}.") from None
    except (UnicodeDecodeError, OSError) as error:
        raise InputError("The .env file cannot be read. Save it as UTF-8, and check its permissions.") from error
