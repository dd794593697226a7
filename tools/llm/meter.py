"""Counting the tokens that a piece of work spends, and stopping it at a limit."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from clozebot.tools.llm.errors import LLMError

_CHARACTERS_PER_TOKEN = 4
_counting = threading.Lock()


@dataclass(eq=False)
class Meter:
    """Calls that are already open when the limit is reached still finish, and still count."""

    limit: float = math.inf
    refusal: str = "The LLM's token limit is reached."
    used: int = 0
    shared: Sequence[Meter] = ()
    """Meters that other work draws on too. Whatever this one counts, they count."""
    setbacks: int = 0
    """How often a failure has cut the work short. A result made meanwhile is not worth keeping."""

    def check(self) -> None:
        """Raises LLMError if no further call may start."""
        for meter in (self, *self.shared):
            if meter.used >= meter.limit:
                raise LLMError(meter.refusal)

    def add_setback(self) -> None:
        with _counting:
            self.setbacks += 1

    def add(self, reported_tokens: int | None, characters: int) -> None:
        """Not every server reports its usage, and one that does not must not be free."""
        tokens = reported_tokens if reported_tokens and reported_tokens > 0 else characters // _CHARACTERS_PER_TOKEN
        with _counting:
            for meter in (self, *self.shared):
                meter.used += tokens
