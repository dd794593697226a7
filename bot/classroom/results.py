"""A class's first answers to one test, and the statistics of its items."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import StatisticsError, correlation, fmean
from typing import NamedTuple

from clozebot.tools.cloze import Category, ClozeTest

MIN_TO_COMPARE = 6
"""With fewer students finished, stronger and weaker ones cannot be told apart."""
_STRONG_SHARE = 1 / 3
_MIN_MISLED = 3
_MIN_FOR_DEAD_OPTION, _DEAD_SHARE = 20, 0.05


class Tally(NamedTuple):
    right: int
    answered: int

    @property
    def share(self) -> float:
        return self.right / self.answered if self.answered else 0

    def __str__(self) -> str:
        return f"{self.right} of {self.answered}" + (f" ({self.share:.0%})" if self.answered else "")


def by_type(tallies: Iterable[tuple[Category | None, Tally]]) -> dict[str, Tally]:
    """Under the names that people see, the commonest first."""
    right: Counter[str] = Counter()
    answered: Counter[str] = Counter()
    for category, tally in tallies:
        label = category.label if category else "Other"
        right[label] += tally.right
        answered[label] += tally.answered
    return {label: Tally(right[label], count) for label, count in answered.most_common() if count}


class Sheet(NamedTuple):
    """One student's answers, which are none if they have not begun."""

    name: str
    choices: Mapping[int, int]
    last_answered: datetime | None = None


class ItemStatistics(NamedTuple):
    gap: int
    tally: Tally
    """Its share is the item's difficulty, in the usual sense of how many got it right."""
    counts: Counter[int]
    commonest_wrong: int | None
    discrimination: float | None
    """Among those who finished, the correlation of this item with the score on the others."""
    strong: Tally
    """Of the third who did best on the other items."""
    misleading: list[int]
    """Wrong options whose choosers did better on the other items than those who were right."""
    dead: list[int]
    """Wrong options that hardly anyone chose."""

    @property
    def is_missed_by_the_strong(self) -> bool:
        return self.strong.answered > 0 and self.strong.share < 0.5

    @property
    def is_suspect(self) -> bool:
        return self.is_missed_by_the_strong or bool(self.misleading)


@dataclass(frozen=True)
class Results:
    test: ClozeTest
    """As regraded."""
    sheets: Sequence[Sheet]
    voided: frozenset[int] = frozenset()
    has_private_attempts: bool = False
    """They are in no figure, since in a small class a figure can tell one student's answer."""

    @cached_property
    def counted(self) -> list[int]:
        return [gap for gap in range(len(self.test.gaps)) if gap not in self.voided]

    @cached_property
    def finished(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets if self.is_finished(sheet)]

    def is_finished(self, sheet: Sheet) -> bool:
        return bool(sheet.choices) and all(gap in sheet.choices for gap in self.counted)

    def status(self, sheet: Sheet, due: datetime | None) -> str:
        if not self.is_finished(sheet):
            return f"answered {len(sheet.choices)} of {len(self.test.gaps)}" if sheet.choices else "not begun"
        return "late" if due and sheet.last_answered and sheet.last_answered > due else "finished"

    def is_right(self, sheet: Sheet, gap: int) -> bool:
        return gap in sheet.choices and self.test.gaps[gap].accepts(sheet.choices[gap])

    def score(self, sheet: Sheet) -> Tally:
        """Out of every item that counts, answered or not."""
        return Tally(sum(self.is_right(sheet, gap) for gap in self.counted), len(self.counted))

    @cached_property
    def scores(self) -> list[int]:
        """Of those who finished."""
        return [self.score(sheet).right for sheet in self.finished]

    def types(self, sheets: Sequence[Sheet]) -> dict[str, Tally]:
        return by_type((self.test.gaps[gap].category, self._tally(sheets, gap)) for gap in self.counted)

    @cached_property
    def items(self) -> list[ItemStatistics]:
        return [self._item(gap) for gap in range(len(self.test.gaps))]

    def _tally(self, sheets: Sequence[Sheet], gap: int) -> Tally:
        return Tally(sum(self.is_right(sheet, gap) for sheet in sheets), sum(gap in sheet.choices for sheet in sheets))

    def _item(self, gap: int) -> ItemStatistics:
        item, tally = self.test.gaps[gap], self._tally(self.sheets, gap)
        counts = Counter(sheet.choices[gap] for sheet in self.sheets if gap in sheet.choices)
        wrong = [choice for choice in range(len(item.options)) if not item.accepts(choice)]
        commonest = max((choice for choice in wrong if counts[choice]), key=counts.__getitem__, default=None)
        has_sample = tally.answered >= _MIN_FOR_DEAD_OPTION
        dead = [choice for choice in wrong if has_sample and counts[choice] < _DEAD_SHARE * tally.answered]
        if gap in self.voided or len(self.finished) < MIN_TO_COMPARE:
            return ItemStatistics(gap, tally, counts, commonest, None, Tally(0, 0), [], dead)

        marks = [int(self.is_right(sheet, gap)) for sheet in self.finished]
        rests = [score - mark for score, mark in zip(self.scores, marks, strict=True)]
        cut = sorted(rests, reverse=True)[math.ceil(_STRONG_SHARE * len(rests)) - 1]
        strong = [mark for mark, rest in zip(marks, rests, strict=True) if rest >= cut]
        rests_of_right = [rest for mark, rest in zip(marks, rests, strict=True) if mark]
        misleading = []
        for choice in wrong if rests_of_right else ():
            theirs = [rest for sheet, rest in zip(self.finished, rests, strict=True) if sheet.choices[gap] == choice]
            if len(theirs) >= _MIN_MISLED and fmean(theirs) > fmean(rests_of_right):
                misleading.append(choice)
        discrimination = _correlation(marks, rests)
        return ItemStatistics(
            gap, tally, counts, commonest, discrimination, Tally(sum(strong), len(strong)), misleading, dead
        )


def _correlation(marks: list[int], rests: list[int]) -> float | None:
    try:
        return correlation(marks, rests)
    except StatisticsError:  # everyone did the same
        return None
