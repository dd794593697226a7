"""What a teacher asks of a new test, and how they type it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from clozebot.tools.errors import InputError
from clozebot.tools.formats.limits import MIN_WORDS
from clozebot.tools.generate import parse_gap_count
from clozebot.tools.generate.wishes import DEFAULT_OPTIONS, MIXES, parse_wishes

OPTION_COUNTS = ("3", "4", "5")
_MAX_WORDS = 50
_MAX_CHARACTERS = 2_500
_NAMED = re.compile(r"\b(gaps|count|level|options|mix|words) ?[=:] ?", re.IGNORECASE)
_BARE = {"options": r"\d+ options?", "count": r"-?\d+(?: gaps?)?", "level": r"[A-C][12]", "mix": "|".join(MIXES)}


class Recipe(NamedTuple):
    gaps: int | None = None
    """None for one gap per 40 words, or with `words`, for those alone."""
    level: str | None = None
    options: int = DEFAULT_OPTIONS
    mix: str = MIXES[0]
    words: tuple[str, ...] = ()

    @property
    def style(self) -> str:
        """The level, options and mix as they are typed, where they are not the default."""
        options = f"{self.options} options" * (self.options != DEFAULT_OPTIONS)
        return ", ".join(filter(None, [self.level, options, self.mix * (self.mix != MIXES[0])]))


def recipe_fields(typed: str) -> dict[str, str] | None:
    """The parts of "8 B1 3 options words=afford, give up", or None if it is some other text."""
    if len(typed) > _MAX_CHARACTERS or (len(typed.split()) >= MIN_WORDS and re.search(r"[.!?]\s", typed)):
        return None
    bare, *named = _NAMED.split(" ".join(typed.split()))
    fields = {}
    for name, pattern in _BARE.items():
        if found := re.search(rf"(?<![^\s,])(?:{pattern})(?![^\s,])", bare, re.IGNORECASE):
            fields[name], bare = found[0].split()[0], bare[: found.start()] + bare[found.end() :]
    for name, value in zip(named[::2], named[1::2], strict=True):
        name = name.lower().replace("gaps", "count")
        fields[name], _, rest = (value, "", "") if name == "words" else value.partition(" ")
        if (more := recipe_fields(rest) if rest else {}) is None:
            return None
        fields |= more
    return None if bare.strip(", ") else fields


def parse_recipe(fields: Mapping[str, str]) -> Recipe:
    """From a form or from `recipe_fields`. A `style` holds level, options and mix together. Raises InputError."""
    if (style := recipe_fields(fields.get("style", ""))) is None:
        raise InputError("Give the level and options in words such as: B1, 3 options, exam.")
    if "count" in style:  # a bare number in this field is not the number of gaps
        style["options"] = style.pop("count")
    given = {name: value.strip(", ") for name, value in {**fields, **style}.items() if value.strip()}
    level, mix = given.get("level", "").upper() or None, given.get("mix", MIXES[0]).lower()
    typed = given.get("options", str(DEFAULT_OPTIONS))
    options = int(typed) if typed in OPTION_COUNTS else 0
    words = parse_wishes([given.get("words", "")], level, options, mix).words
    if len(words) > _MAX_WORDS:
        raise InputError(f"Give up to {_MAX_WORDS} target words.")
    return Recipe(parse_gap_count(given["count"]) if "count" in given else None, level, options, mix, words)
