"""Blocking work that must not hold up the event loop, or an exit."""

import asyncio
import gc
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache

_NAME = "clozebot work"
_NICENESS = 10
# A press gives up the GIL dozens of times, and by default would wait 5 ms each time to get it back from the work.
_SWITCH_SECONDS = 0.0002
_OLDEST_GENERATION = 2


def in_daemon_thread[T](work: Callable[[], T]) -> asyncio.Future[T]:
    """Like `asyncio.to_thread`, whose threads Python waits for even in the middle of a download or a read."""
    _keep_pauses_short()
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        _lower_priority()
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name=_NAME, daemon=True).start()
    return asyncio.wrap_future(outcome)


def _lower_priority() -> None:
    """Of this thread, and so of those that torch starts from it. Only on Linux does a thread have its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


@cache
def _keep_pauses_short() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    modules = 0

    def freeze_new_libraries(phase: str, collection: dict[str, int]) -> None:
        """Or each full collection would stop every thread to walk them.

        What is frozen is never collected, so this happens only after imports, which come to an end.
        """
        nonlocal modules
        if (phase, collection["generation"]) == ("stop", _OLDEST_GENERATION) and len(sys.modules) > modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(freeze_new_libraries)


def exit_if_abandoned(status: int) -> None:
    """Leave at once if such a thread still runs. Python would stop it inside torch, and that aborts the process."""
    if any(thread.name == _NAME for thread in threading.enumerate()):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
