"""When a missed item comes back, by FSRS."""

from datetime import datetime, timedelta
from typing import NamedTuple

from fsrs import Card, Rating, Scheduler

# No steps of minutes: "Retry my misses" does that job, and an answer seen minutes ago tests nothing.
_SCHEDULER = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False)


class Memory(NamedTuple):
    card: str
    """FSRS's state, as JSON."""
    due: datetime


def _after_miss(missed_at: datetime) -> Card:
    return _SCHEDULER.review_card(Card(card_id=0), Rating.Again, missed_at)[0]


def first_wait(now: datetime) -> timedelta:
    """From a miss to its first review."""
    return _after_miss(now).due - now


def reviewed(card: str | None, missed_at: datetime, now: datetime, *, is_right: bool) -> Memory:
    """`card` is None at the first review."""
    before = Card.from_json(card) if card else _after_miss(missed_at)
    after, _ = _SCHEDULER.review_card(before, Rating.Good if is_right else Rating.Again, now)
    return Memory(after.to_json(), after.due)
