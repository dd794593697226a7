"""The bot's clock, for tests that move it on."""

from datetime import UTC, datetime, timedelta


class Clock:
    def __init__(self):
        self._ahead = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self._ahead

    def move_on(self, **amount):
        self._ahead += timedelta(**amount)

    def set(self, moment):
        self._ahead = datetime.fromisoformat(moment) - datetime.now(UTC)
