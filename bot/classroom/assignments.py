"""The terms on which a class takes a test."""

from datetime import datetime
from typing import NamedTuple

from clozebot.bot.classroom.dates import due_with_zone


class Terms(NamedTuple):
    """Practice gives feedback at once, and takes late answers. A test holds its feedback, and closes when it is due."""

    is_test: bool = False
    due: datetime | None = None
    """In the teacher's time zone."""

    def is_closed(self, now: datetime) -> bool:
        return self.is_test and self.due is not None and self.due <= now

    def is_open_test(self, now: datetime) -> bool:
        return self.is_test and not self.is_closed(now)

    @property
    def closing(self) -> str:
        """Follows "until"."""
        return f"it closes on {due_with_zone(self.due)}" if self.due else "the teacher closes it"

    def in_words(self, now: datetime) -> str:
        if self.due and self.is_closed(now):
            return f"This test closed on {due_with_zone(self.due)}."
        if self.is_test:
            return f"This is a test: scores and answers are held until {self.closing}."
        return "Feedback comes after each answer." + (f" Due {due_with_zone(self.due)}." if self.due else "")
