"""A bounded, fair queue for work that would block the event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from clozebot.bot.classroom.people import Member
from clozebot.bot.threads import in_daemon_thread
from clozebot.tools.errors import ClozebotError
from clozebot.tools.formats.plain_text import plural
from clozebot.tools.progress import Progress

T = TypeVar("T")

_STOP_WAIT_SECONDS = 5


class Busy(ClozebotError):
    """The queue has no room for this member's job."""


class Cancelled(Exception):
    """The job's owner cancelled it."""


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
    stage: str = "Starting"
    done: float = 0
    is_cancelled: bool = False
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def report(self, stage: str, done: float) -> None:
        if self.is_cancelled:
            raise Cancelled
        self.stage, self.done = stage, done


class JobQueue:
    """Runs one job at a time, on a thread. A member has one place in the queue, and a workspace half of them."""

    def __init__(self, places: int = 20, report_seconds: float = 2) -> None:
        self._places, self._report_seconds = places, report_seconds
        self._jobs: list[Job] = []

    def has(self, job_id: str) -> bool:
        return any(job.id == job_id for job in self._jobs)

    @contextmanager
    def place(self, job_id: str, owner: Member) -> Iterator[Job]:
        """Hold a place in the queue. Raises Busy."""
        if any(job.owner == owner for job in self._jobs):
            raise Busy("I am busy with your other test. Try again when it is ready, or cancel it.")
        neighbours = sum(job.owner[:2] == owner[:2] for job in self._jobs)
        if len(self._jobs) >= self._places or 2 * neighbours >= self._places:
            raise Busy("I am busy with other people's tests. Try again in a minute or two.")
        self._jobs.append(job := Job(job_id, owner))
        try:
            yield job
        finally:
            self._jobs.remove(job)
            job.ended.set()
            if self._jobs:
                self._jobs[0].wake.set()

    async def run(self, job: Job, work: Callable[[Progress], T], on_status: Callable[[Status], Awaitable[None]]) -> T:
        """Wait for the job's turn, then for its result. Raises Cancelled, or whatever `work` raises."""
        result: asyncio.Future[T] | None = None
        shown = None
        try:
            while not job.is_cancelled:
                job.wake.clear()
                if result is None and self._jobs[0] is job:
                    result = in_daemon_thread(lambda: work(job.report))
                    result.add_done_callback(lambda _: job.wake.set())
                if result and result.done():
                    return result.result()
                if shown != (status := Status(self._jobs.index(job), job.stage, job.done)):
                    await on_status(shown := status)
                await _wait(job.wake, self._report_seconds)
            raise Cancelled
        finally:
            job.is_cancelled = True  # the thread stops at its next report
            if result:
                result.add_done_callback(lambda ended: ended.exception())
                await asyncio.wait([result], timeout=_STOP_WAIT_SECONDS)

    async def cancel_for(self, owner: Member) -> None:
        for job_id in [job.id for job in self._jobs if job.owner == owner]:
            await self.cancel(job_id)

    async def cancel(self, job_id: str) -> None:
        """Stop a job, if it is here, and wait until its place is free."""
        if job := next((job for job in self._jobs if job.id == job_id), None):
            job.is_cancelled = True
            job.wake.set()
            await job.ended.wait()


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
