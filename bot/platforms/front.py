"""What the chat platforms' fronts have in common."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Protocol

import aiohttp

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.screens import Screen
from clozebot.tools.errors import ClozebotError

log = logging.getLogger(__name__)

COMMAND = "cloze"
COMMAND_PREFIX = f"/{COMMAND} "
SHORTCUT = "Make a cloze test"
# Both platforms allow 3 s. Until this moment the real reply can serve as the acknowledgement, which saves a round trip.
ACKNOWLEDGE_AFTER_SECONDS = 0.8
NETWORK_ERRORS = (aiohttp.ClientError, OSError)
_FINISH_SECONDS = 2


class SetupError(ClozebotError):
    """A platform refuses the bot, and trying again will not help. The message names the setting to mend."""


class Front(Protocol):
    name: str

    @property
    def is_connected(self) -> bool: ...

    async def run(self, conversation: Conversation) -> None:
        """Serve until cancelled. Raises SetupError, or anything else for a fault that may pass."""

    async def tell(self, member: Member, screen: Screen) -> None:
        """Send a direct message, while connected. A failure is only logged."""

    async def check(self) -> str:
        """Try the tokens, and say who the bot is. Raises as `run` does."""


class Tasks:
    """Owns the requests in progress: logs their failures, and ends them at shutdown."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._ended)

    async def finish(self) -> None:
        """Let quick replies go out, and cancel the rest."""
        if self._running:
            await asyncio.wait(self._running, timeout=_FINISH_SECONDS)
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A reply could not be sent", exc_info=error)


async def acknowledged(work: Awaitable[None], acknowledge: Callable[[], Awaitable[None]]) -> None:
    """Do `work`, and call `acknowledge` when it ends or the deadline nears, whichever is first."""
    ended = asyncio.Event()

    async def watch() -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(ACKNOWLEDGE_AFTER_SECONDS):
                await ended.wait()
        await acknowledge()

    watcher = asyncio.create_task(watch())
    try:
        await work
    finally:
        ended.set()
        await watcher
