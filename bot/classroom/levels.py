"""The level at which a student should practise."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

_TOO_EASY, _TOO_HARD = 0.8, 0.5
_RECENT_QUIZZES = 3


class LevelResult(NamedTuple):
    level: str
    right: int
    answered: int


def suited_level(results: Sequence[LevelResult], levels: Sequence[str]) -> str | None:
    """The level of the latest quizzes, or the next one if they were too easy or too hard. Results are newest first."""
    if not (known := [result for result in results if result.level in levels]):
        return None
    latest = list(takewhile(lambda result: result.level == known[0].level, known[:_RECENT_QUIZZES]))
    share = sum(result.right for result in latest) / sum(result.answered for result in latest)
    return stepped(known[0].level, (share >= _TOO_EASY) - (share < _TOO_HARD), levels)


def stepped(level: str, step: int, levels: Sequence[str]) -> str:
    return levels[min(max(levels.index(level) + step, 0), len(levels) - 1)]
