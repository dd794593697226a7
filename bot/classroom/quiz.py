"""One student's run through a test."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from clozebot.bot.classroom.assignments import Terms
from clozebot.bot.classroom.rulings import Ruling, voided
from clozebot.tools.cloze import LETTERS, ClozeTest


class Stage(Enum):
    PRACTICE = auto()
    """Takes answers, and gives feedback."""
    OPEN_TEST = auto()
    """Takes answers, and gives no feedback."""
    CLOSED_TEST = auto()
    """Gives feedback, and takes no answers."""
    PAUSED = auto()
    """Does neither, since its passage holds the keys of an open test."""


def shuffled_orders(test: ClozeTest, seed: str | None = None) -> list[list[int]]:
    chance = random.Random(seed)
    return [chance.sample(range(len(item.options)), len(item.options)) for item in test.gaps]


@dataclass(frozen=True)
class Quiz:
    """Gaps count from 0. A choice is an option's place in the test, and a slot its place on this student's screen."""

    id: str
    test: ClozeTest
    asked: tuple[int, ...]
    """A retry asks only some of the gaps."""
    choices: Mapping[int, int]
    is_retry: bool = False
    test_id: str = ""
    orders: Sequence[Sequence[int]] | None = None
    """For each gap, the choice in each slot. None where the options are not shuffled."""
    terms: Terms | None = None
    """None unless the test is posted."""
    stage: Stage = Stage.PRACTICE
    rulings: Sequence[Ruling] = ()
    """`test` has them applied already."""
    never_answered: tuple[int, ...] = ()
    """In the first attempt. A closed test may be reopened for these, so a retry does not show their keys."""
    is_private: bool = True
    """No teacher sees who made this attempt, or how."""

    @property
    def gives_feedback(self) -> bool:
        return self.stage in (Stage.PRACTICE, Stage.CLOSED_TEST)

    @property
    def unanswered(self) -> list[int]:
        return [gap for gap in self.asked if gap not in self.choices]

    @property
    def hidden(self) -> Collection[int]:
        """The gaps whose keys must not show."""
        return {*self.unanswered, *self.never_answered} if self.gives_feedback else range(len(self.test.gaps))

    @property
    def current(self) -> int | None:
        """The gap that is being asked, or None once the quiz is over."""
        return next(iter(self.unanswered), None) if self.stage in (Stage.PRACTICE, Stage.OPEN_TEST) else None

    @property
    def counted(self) -> list[int]:
        void = voided(self.rulings)
        return [gap for gap in self.asked if gap not in void]

    @property
    def misses(self) -> list[int]:
        return [gap for gap in self.counted if gap in self.choices and not self.is_right(gap)]

    @property
    def score(self) -> int:
        return sum(gap in self.choices and self.is_right(gap) for gap in self.counted)

    def is_right(self, gap: int) -> bool:
        return self.test.gaps[gap].accepts(self.choices[gap])

    def order(self, gap: int) -> Sequence[int]:
        return self.orders[gap] if self.orders else range(len(self.test.gaps[gap].options))

    def option_in_words(self, gap: int, choice: int) -> str:
        return f"{LETTERS[self.order(gap).index(choice)]}, {self.test.gaps[gap].options[choice]}"

    def choice_in(self, gap: int, slot: int) -> int | None:
        return self.order(gap)[slot] if gap in self.asked and 0 <= slot < len(self.order(gap)) else None
