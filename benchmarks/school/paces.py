"""When students press. All of them are in one quiz together, and each waits for the bot before thinking again."""

from typing import NamedTuple


class Pace(NamedTuple):
    """Each pause is drawn evenly from its range, by a generator seeded for that student."""

    question_seconds: tuple[float, float]
    """From seeing a question to answering it."""
    feedback_seconds: tuple[float, float]
    """From seeing feedback to pressing Next."""
    is_in_step: bool = False
    """They wait for one another, and all answer in the same instant."""
    is_cold: bool = False
    """The bot has just started, so the generation loads its models during the quiz."""


PACES = {
    "cold": Pace((3, 9), (1, 3), is_cold=True),
    "usual": Pace((3, 9), (1, 3)),
    "brisk": Pace((1, 3), (0.5, 1.5)),
    "same-instant": Pace((0.5, 1), (0.5, 1.5), is_in_step=True),
}
