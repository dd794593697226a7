"""A teacher's changes to the grading of a posted test. The test and the answers themselves stay as they were."""

from collections.abc import Iterable
from typing import NamedTuple

from clozebot.tools.cloze import ClozeTest

VOID = -1


class Ruling(NamedTuple):
    gap: int
    choice: int
    """An option that is right too, or VOID for an item that counts for nobody."""


def regraded(test: ClozeTest, rulings: Iterable[Ruling]) -> ClozeTest:
    gaps = list(test.gaps)
    for gap, choice in rulings:
        if choice != VOID:
            gaps[gap] = gaps[gap].model_copy(update={"also_right": (*gaps[gap].also_right, choice)})
    return test.model_copy(update={"gaps": tuple(gaps)})


def voided(rulings: Iterable[Ruling]) -> frozenset[int]:
    return frozenset(gap for gap, choice in rulings if choice == VOID)
