"""What a teacher may ask of the `long` method. Importing this loads no model."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from clozebot.tools.cloze import LETTERS, Level
from clozebot.tools.errors import InputError
from clozebot.tools.formats.for_models import plain_for_models
from clozebot.tools.formats.limits import MAX_GAPS

LEVELS: tuple[str, ...] = get_args(Level)
MIXES = ("long", "exam")
MIN_OPTIONS, DEFAULT_OPTIONS = 3, 4
MAX_WORD_CHARACTERS = 40


class Wishes(NamedTuple):
    words: tuple[str, ...] = ()
    max_level: float | None = None
    """The hardest that an option may be, from 1 (A1) to 6 (C2). By default the passage sets it."""
    distractors: int = DEFAULT_OPTIONS - 1
    mix: str = "long"


def parse_wishes(
    words: Sequence[str] = (), level: str | None = None, options: int = DEFAULT_OPTIONS, mix: str = "long"
) -> Wishes:
    """Raises InputError if any of them cannot be used."""
    if mix not in MIXES:
        raise InputError(f"The mix must be {' or '.join(MIXES)}.")
    if options not in range(MIN_OPTIONS, len(LETTERS) + 1):
        raise InputError(f"The number of options must be from {MIN_OPTIONS} to {len(LETTERS)}.")
    return Wishes(_target_words(words), level_limit(level) if level else None, int(options) - 1, mix)


def level_limit(level: str) -> float:
    """A word's level is an average over its senses, so it belongs to the nearest."""
    if level.upper() not in LEVELS:
        raise InputError(f"The levels are {', '.join(LEVELS)}.")
    return LEVELS.index(level.upper()) + 1.5


def _target_words(words: Sequence[str]) -> tuple[str, ...]:
    listed = plain_for_models(words.replace("\n", ",") if isinstance(words, str) else ",".join(words))
    cleaned = (" ".join(word.lower().split()).strip("\"'. ") for word in listed.replace(";", ",").split(","))
    found = tuple(dict.fromkeys(filter(None, cleaned)))
    if len(found) > MAX_GAPS or any(len(word) > MAX_WORD_CHARACTERS for word in found):
        raise InputError(
            f"Give at most {MAX_GAPS} target words, with commas between them, "
            f"each of up to {MAX_WORD_CHARACTERS} characters."
        )
    return found
