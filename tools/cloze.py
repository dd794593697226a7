"""The words everything else uses: passage, gap, item, key, category, test."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from clozebot.tools.errors import InputError

GAP = "___"
LETTERS = "ABCDE"
Level = Literal["A1", "A2", "B1", "B2", "C1", "C2"]


class Span(NamedTuple):
    """A stretch of text, in characters."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, offset: int) -> Span:
        return Span(self.start + offset, self.end + offset)


def with_blanks(passage: str, keys: Sequence[Span]) -> str:
    """The passage with a gap in place of each key. They are in reading order."""
    edges = [0, *(edge for key in keys for edge in key), len(passage)]
    return GAP.join(passage[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


class Category(StrEnum):
    """What settles an item. The suffix tells how far the gap's own sentence gets a reader."""

    GRAMMAR = "grammar"
    SHORT = "short"
    MATCHING_PROBABLE = "matching-probable"
    MATCHING_AMBIGUOUS = "matching-ambiguous"
    INFERENCE_PROBABLE = "inference-probable"
    INFERENCE_AMBIGUOUS = "inference-ambiguous"
    UNSOLVABLE_PROBABLE = "unsolvable-probable"
    UNSOLVABLE_AMBIGUOUS = "unsolvable-ambiguous"

    @property
    def is_long(self) -> bool:
        """Whether something outside the gap's sentence has to be understood."""
        return self.startswith("inference")

    @property
    def is_matching(self) -> bool:
        return self.startswith("matching")

    @property
    def is_unsolvable(self) -> bool:
        return self.startswith("unsolvable")

    @property
    def label(self) -> str:
        """The name that people see."""
        return _LABELS[self.partition("-")[0]]


_LABELS = {
    "grammar": "Grammar",
    "short": "One sentence",
    "matching": "Word matching",
    "inference": "Long inference",
    "unsolvable": "Not settled by the passage",
}


class Passage(BaseModel):
    """Clean text to make a test from. The title is shown with the test and never holds a gap."""

    model_config = ConfigDict(frozen=True)

    id: str = "passage"
    title: str = ""
    text: str


class Window(BaseModel):
    """Words around a gap, with `___` in it, and how often they occur with each option there."""

    model_config = ConfigDict(frozen=True)

    words: str
    counts: tuple[int, ...]


class Evidence(BaseModel):
    """Why a solver chose as it did. There is one score per option, and the highest wins."""

    model_config = ConfigDict(frozen=True)

    solver: Literal["mlm", "ngram"]
    scores: tuple[float, ...]
    windows: tuple[Window, ...] = ()


class Judgement(BaseModel):
    """Who gave an item its category, and how sure they are, from 0 to 1."""

    model_config = ConfigDict(frozen=True)

    judge: Literal["local", "llm"]
    confidence: float
    reasoning: str = ""
    model: str = ""
    prompt: str = ""
    """The version of an LLM judge's prompt."""
    votes: dict[Category, int] = {}


def _is_unset(value: object) -> bool:
    return value is None or value is False


class Item(BaseModel):
    """One gap's options. `answer`, `also_right` and `choice` count from 0, and `clue` is a quotation."""

    model_config = ConfigDict(frozen=True)

    options: tuple[str, ...] = Field(min_length=2, max_length=len(LETTERS))
    answer: int | None = Field(None, exclude_if=_is_unset)
    category: Category | None = None
    also_right: tuple[int, ...] = ()
    clue: str = ""
    second_clue: str = ""
    """Another quotation, where the evidence stands in two places."""
    confidence: float | None = Field(None, exclude_if=_is_unset)
    """The generator's chance that the item is sound and of its `category`."""
    doubts: tuple[str, ...] = Field((), exclude_if=lambda doubts: not doubts)
    """Why it deserves the teacher's second look. They may give the key away."""
    choice: int | None = Field(None, exclude_if=_is_unset)
    """A solver's answer."""
    evidence: Evidence | None = Field(None, exclude_if=_is_unset)
    disputed: bool = Field(False, exclude_if=_is_unset)
    """The masked-LM solver is confident that `answer` is wrong."""
    judgement: Judgement | None = Field(None, exclude_if=_is_unset)

    @model_validator(mode="after")
    def _answers_are_options(self) -> Self:
        if not {self.answer, self.choice, *self.also_right} <= {None, *range(len(self.options))}:
            raise ValueError("an answer points past the options")
        return self

    @property
    def key_place(self) -> int:
        """The answer, or a solver's choice where none was given. Raises InputError if there is neither."""
        place = self.choice if self.answer is None else self.answer
        if place is None:
            raise InputError("This test has no key. Add one, or solve the test first.")
        return place

    @property
    def key(self) -> str:
        return self.options[self.key_place]

    @property
    def distractor_places(self) -> list[int]:
        return [place for place in range(len(self.options)) if place != self.key_place]

    @property
    def is_flagged(self) -> bool:
        """Whether a student could be marked wrong for a right answer."""
        return bool(self.also_right) or self.category is Category.UNSOLVABLE_AMBIGUOUS

    @property
    def is_long(self) -> bool:
        return self.category is not None and self.category.is_long and not self.is_flagged

    @property
    def clues(self) -> tuple[str, ...]:
        return tuple(clue for clue in (self.clue, self.second_clue) if clue)

    def accepts(self, choice: int) -> bool:
        return choice == self.key_place or choice in self.also_right


class ClozeTest(BaseModel):
    """A passage with `___` at each gap, and one item per gap. As JSON it is one line of a test file."""

    model_config = ConfigDict(frozen=True)

    id: str
    title: str = ""
    text: str
    gaps: tuple[Item, ...]
    requested: int | None = None
    """How many gaps the generator was asked for."""
    note: str | None = Field(None, exclude_if=_is_unset)
    """Which target words were left out, and what the checked pipeline confirmed."""
    first_number: int = Field(1, ge=0, exclude_if=lambda number: number == 1)
    """The teacher's number for the first gap."""

    @model_validator(mode="after")
    def _one_item_per_gap(self) -> Self:
        if self.text.count(GAP) != len(self.gaps):
            raise ValueError(f"the text has {self.text.count(GAP)} gaps, but there are {len(self.gaps)} items")
        return self

    @property
    def passage(self) -> str:
        """The text with every key put back."""
        first, *rest = self.text.split(GAP)
        return first + "".join(item.key + after for item, after in zip(self.gaps, rest, strict=True))

    @property
    def has_key(self) -> bool:
        return all(item.answer is not None for item in self.gaps)

    @property
    def gap_spans(self) -> list[Span]:
        """Where each gap stands in `text`."""
        return [Span(*gap.span()) for gap in re.finditer(GAP, self.text)]

    @property
    def key_spans(self) -> list[Span]:
        """Where each key stands in `passage`."""
        spans, position = [], 0
        for before, item in zip(self.text.split(GAP), self.gaps, strict=False):
            start = position + len(before)
            position = start + len(item.key)
            spans.append(Span(start, position))
        return spans

    @property
    def clue_spans(self) -> list[list[Span]]:
        """For each item, where its clues stand in `passage`. A quotation that recurs is taken nearest to the gap."""
        passage = self.passage

        def nearest(clue: str, key: Span) -> Span | None:
            places = (Span(*found.span()) for found in re.finditer(re.escape(clue), passage))
            return min(places, key=lambda place: abs(place.start - key.start), default=None)

        return [
            [span for clue in item.clues if (span := nearest(clue, key))]
            for item, key in zip(self.gaps, self.key_spans, strict=True)
        ]

    @property
    def long_count(self) -> int:
        return sum(item.is_long for item in self.gaps)
