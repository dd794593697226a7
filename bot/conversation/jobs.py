"""A bounded, fair queue for work that would block the event loop."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.threads import in_daemon_thread
from clozebot.tools.errors import ClozebotError
from clozebot.tools.formats.plain_text import plural
from clozebot.tools.judge.llm import ASKING_STAGE
from clozebot.tools.progress import Progress

LLM_JOBS = 4
_QUICK_JOBS = 2
_STOP_WAIT_SECONDS = 5


class Busy(ClozebotError):
    """The queue has no room for this member's job."""


class Cancelled(Exception):
    """The job's owner cancelled it."""


class Lane(StrEnum):
    """A job waits only for those in its own lane."""

    LONG = "long"
    QUICK = "quick"
    LLM = "llm"


class Kind(StrEnum):
    MAKE = "make"
    ASSESS = "assess"
    JUDGE = "judge"
    SOLVE = "solve"
    NGRAM = "ngram"
    EDIT = "edit"
    LLM_JUDGE = "llm_judge"
    """Of a test that has its key, and so needs no local model."""

    @property
    def lane(self) -> Lane:
        return {Kind.NGRAM: Lane.QUICK, Kind.EDIT: Lane.QUICK, Kind.LLM_JUDGE: Lane.LLM}.get(self, Lane.LONG)


class Outcome(StrEnum):
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"


class Ending(NamedTuple):
    kind: Kind
    outcome: Outcome
    wait_seconds: float
    run_seconds: float | None
    """None if its turn never came."""


class Status(NamedTuple):
    ahead: int
    stage: str
    done: float

    @property
    def words(self) -> str:
        if self.ahead:
            return f"Waiting, with {plural(self.ahead, 'test')} ahead of yours…"
        return f"{self.stage}…" + (f" {self.done:.0%}" if self.done else "")


@dataclass(eq=False)
class Job:
    id: str
    owner: Member
    kind: Kind
    lane: Lane
    stage: str = "Starting"
    done: float = 0
    is_cancelled: bool = False
    placed_at: float = field(default_factory=time.monotonic)
    started_at: float | None = None
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def has_turn(self) -> bool:
        return self.started_at is not None

    def ending(self, outcome: Outcome) -> Ending:
        now = time.monotonic()
        if self.started_at is None:
            return Ending(self.kind, outcome, now - self.placed_at, None)
        return Ending(self.kind, outcome, self.started_at - self.placed_at, now - self.started_at)


class JobQueue:
    """Runs jobs on threads, a few of each lane at a time, in the order in which they came.

    A member has one place, and a workspace half of them. Quick work has as many places again, on the same terms.
    """

    def __init__(
        self,
        places: int = 20,
        report_seconds: float = 2,
        *,
        llm_jobs: int = LLM_JOBS,
        on_end: Callable[[Ending], None] = lambda ending: None,
    ) -> None:
        self._places, self._report_seconds, self._on_end = places, report_seconds, on_end
        self._widths = {Lane.LONG: 1, Lane.QUICK: _QUICK_JOBS, Lane.LLM: llm_jobs}
        self._jobs: list[Job] = []

    def run_at_once(self, long_jobs: int) -> None:
        self._widths |= {Lane.LONG: long_jobs, Lane.QUICK: max(long_jobs, _QUICK_JOBS)}
        self._give_turns()

    def has(self, job_id: str) -> bool:
        return any(job.id == job_id for job in self._jobs)

    def count(self, kind: Kind, *, running: bool) -> int:
        return sum(job.kind is kind and job.has_turn is running for job in self._jobs)

    @contextmanager
    def place(self, job_id: str, owner: Member, kind: Kind) -> Iterator[Job]:
        """Hold a place in the queue. Raises Busy."""
        rivals = [job for job in self._jobs if (job.lane is Lane.QUICK) == (kind.lane is Lane.QUICK)]
        if any(job.owner == owner for job in rivals):
            raise Busy("I am busy with your other test. Try again when it is ready, or cancel it.")
        neighbours = sum(job.owner[:2] == owner[:2] for job in rivals)
        if len(rivals) >= self._places or 2 * neighbours >= self._places:
            raise Busy("I am busy with other people's tests. Try again in a minute or two.")
        self._jobs.append(job := Job(job_id, owner, kind, kind.lane))
        self._give_turns()
        outcome = Outcome.FAILED
        try:
            yield job
            outcome = Outcome.DONE
        except Cancelled, asyncio.CancelledError:
            outcome = Outcome.CANCELLED
            raise
        finally:
            self._jobs.remove(job)
            job.ended.set()
            self._give_turns()
            self._on_end(job.ending(outcome))

    async def run[T](
        self, job: Job, work: Callable[[Progress], T], on_status: Callable[[Status], Awaitable[None]]
    ) -> T:
        """Wait for the job's turn, then for its result. Raises Cancelled, or whatever `work` raises."""
        loop = asyncio.get_running_loop()

        def report(stage: str, done: float) -> None:
            if job.is_cancelled:
                raise Cancelled
            turns_to_llm = stage == ASKING_STAGE != job.stage
            job.stage, job.done = stage, done
            if turns_to_llm:
                loop.call_soon_threadsafe(self._give_turns)

        result: asyncio.Future[T] | None = None
        shown = None
        try:
            while not job.is_cancelled:
                job.wake.clear()
                if result is None and job.has_turn:
                    result = in_daemon_thread(lambda: work(report))
                    result.add_done_callback(lambda _: job.wake.set())
                if result and result.done():
                    return result.result()
                if shown != (status := Status(self._ahead_of(job), job.stage, job.done)):
                    await on_status(shown := status)
                await _wait(job.wake, self._report_seconds)
            raise Cancelled
        finally:
            job.is_cancelled = True  # the thread stops at its next report
            if result:
                result.add_done_callback(lambda ended: ended.exception())
                await asyncio.wait([result], timeout=_STOP_WAIT_SECONDS)

    async def cancel_for(self, owner: Member) -> None:
        await asyncio.gather(*(self.cancel(job.id) for job in self._jobs if job.owner == owner))

    async def cancel(self, job_id: str) -> None:
        """Stop a job, if it is here, and wait until its place is free."""
        if job := next((job for job in self._jobs if job.id == job_id), None):
            job.is_cancelled = True
            job.wake.set()
            await job.ended.wait()

    def _give_turns(self) -> None:
        running = Counter(job.lane for job in self._jobs if job.has_turn)
        # First, since these are calling the LLM already. They stay in its lane: the models' work that is left is small.
        for job in self._jobs:
            if job.lane is Lane.LONG and job.stage == ASKING_STAGE and running[Lane.LLM] < self._widths[Lane.LLM]:
                job.lane = Lane.LLM
                running.update({Lane.LONG: -1, Lane.LLM: 1})
        for job in self._jobs:
            if not job.has_turn and running[job.lane] < self._widths[job.lane]:
                running[job.lane] += 1
                job.started_at = time.monotonic()
                job.wake.set()

    def _ahead_of(self, job: Job) -> int:
        if job.has_turn:
            return 0
        return sum(
            other.lane is job.lane and (other.has_turn or place < self._jobs.index(job))
            for place, other in enumerate(self._jobs)
        )


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
