"""A student who takes a quiz, and keeps their own record of what the bot has told them."""

import asyncio
import random
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from benchmarks.school.paces import Pace
from benchmarks.school.seats import Seat, Shown

_QUESTION = re.compile(r"Which word fits gap \((\d+)\)")
_FEEDBACK = re.compile(r"(Right:|Wrong: you chose) [A-E], (.+?)\..* right so far", re.DOTALL)
_SCORE = re.compile(r"(\d+) of \d+ right ·")
_OUT_OF_DATE = "out of date"
_PATIENCE_SECONDS = 4
_MOST_PRESSES = 200


class Feedback(NamedTuple):
    gap: int
    word: str
    is_right: bool
    shown_at: datetime


class Student:
    def __init__(self, seat: Seat, seed: str, *, double_share: float = 0) -> None:
        """`double_share` of their presses are made twice."""
        self.seat, self._chance, self._double_share = seat, random.Random(seed), double_share
        self.feedback: list[Feedback] = []
        """All that was shown, repeats included."""
        self.on_new_feedback: Callable[[], None] = lambda: None
        self.waits: list[float] = []
        """For each answer, the seconds from its first press to its feedback."""
        self.score: int | None = None
        self.repeated_presses = self.double_presses = self.refusals = 0
        self.asked_again: list[int] = []
        """The gaps that came back after their feedback."""
        self._is_awaited: Callable[[Shown], object] = lambda shown: False
        self._reply: asyncio.Future[Shown] = asyncio.Future()
        self._presses: set[asyncio.Task[None]] = set()
        self._answered = 0
        seat.watch = self._see

    async def take(self, post: Shown, pace: Pace, signal: Signal) -> None:
        _, screen = await self._press(post, ["Start"], self._after(pace.question_seconds), self._is_next)
        while question := _QUESTION.search(screen.text):
            if (gap := int(question[1]) - 1) < self._answered:
                self.asked_again.append(gap)
            due = self._after(pace.question_seconds)
            letters = [label for label in screen.buttons if len(label) == 1]
            due = await signal.given(due) if pace.is_in_step else due
            wait, screen = await self._press(screen, letters, due, self._is_verdict)
            self.waits.append(wait)
            # Only a bot that has lost an earlier answer calls the question out of date. Start then asks that one again.
            screen = post if _OUT_OF_DATE in screen.text else screen
            due = self._after(pace.feedback_seconds)
            _, screen = await self._press(screen, [*screen.buttons][:1], due, self._is_next)
        self.score = int(_SCORE.findall(screen.text)[0])
        await asyncio.gather(*self._presses)

    def _is_verdict(self, shown: Shown) -> object:
        return _FEEDBACK.search(shown.text) or _OUT_OF_DATE in shown.text

    def _is_next(self, shown: Shown) -> object:
        return _QUESTION.search(shown.text) or _SCORE.search(shown.text)

    def _after(self, seconds: tuple[float, float]) -> float:
        return time.perf_counter() + self._chance.uniform(*seconds)

    async def _press(
        self, screen: Shown, labels: list[str], due: float, is_awaited: Callable[[Shown], object]
    ) -> tuple[float, Shown]:
        """Press one of the buttons, and with no reply any of them again. The wait counts from `due`, however late."""
        if (seconds := due - time.perf_counter()) > 0:
            await asyncio.sleep(seconds)
        self._is_awaited, self._reply = is_awaited, asyncio.Future()
        for _ in range(_MOST_PRESSES):
            action, is_double = screen.buttons[self._chance.choice(labels)], self._chance.random() < self._double_share
            self.double_presses += is_double
            for _ in range(1 + is_double):
                self._presses.add(asyncio.create_task(self.seat.press(screen, action)))
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS * self._chance.uniform(1, 1.5)):
                    reply = await asyncio.shield(self._reply)
                    return reply.at - due, reply
            self.repeated_presses += 1
        raise RuntimeError(f"The bot never replied to {labels}.")

    def _see(self, shown: Shown) -> None:
        if found := _FEEDBACK.search(shown.text):
            # Its button names the gap, which the tally does not once a later answer has been given.
            gap = int(shown.buttons["Report this item"].rpartition(":")[2])
            self.feedback.append(Feedback(gap, found[2], found[1] == "Right:", datetime.now(UTC)))
            if gap >= self._answered:
                self._answered = gap + 1
                self.on_new_feedback()
        elif not self._is_next(shown):
            self.refusals += 1
        if self._is_awaited(shown) and not self._reply.done():
            self._reply.set_result(shown)


class Signal:
    """Given when the last student is ready."""

    def __init__(self, students: int) -> None:
        self._barrier, self._moment = asyncio.Barrier(students), 0.0

    async def given(self, ready_at: float) -> float:
        await asyncio.sleep(ready_at - time.perf_counter())
        self._moment = time.perf_counter()
        await self._barrier.wait()
        return self._moment
