"""Running concurrent calls for a caller that blocks."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future
from typing import Any

_TICK_SECONDS = 0.2
_CLOSING_SECONDS = 2


def run_blocking[T](work: Callable[[], Awaitable[T]], tick: Callable[[], None]) -> T:
    """Call `tick` in this thread while `work` runs. If it raises, or on Ctrl-C, the work is cancelled.

    The work gets a thread of its own because this one may already be running an event loop.
    """
    outcome: Future[T] = Future()
    stop: Future[None] = Future()

    async def until_stopped() -> None:
        task = asyncio.ensure_future(work())
        either: list[asyncio.Future[Any]] = [task, asyncio.wrap_future(stop)]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        task.cancel()
        outcome.set_result(await task)

    def run() -> None:
        try:
            asyncio.run(until_stopped())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, name="clozebot llm", daemon=True)
    tick()
    thread.start()
    try:
        while thread.is_alive():
            thread.join(_TICK_SECONDS)
            tick()
    finally:
        stop.set_result(None)
        thread.join(_CLOSING_SECONDS)
    return outcome.result()


async def together[T](jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """The first failure cancels the other jobs, and is raised as itself, not in an ExceptionGroup."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as failures:
        first = failures.exceptions[0]
    else:
        return [task.result() for task in tasks]
    raise first
