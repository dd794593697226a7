"""What no user asks for: telling of interrupted jobs, trying the database, and deleting what has had its time."""

import asyncio
import logging
from collections.abc import Collection

from clozebot.bot.conversation.home import interrupted
from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.conversation.requests import Tell
from clozebot.bot.store import Store
from clozebot.bot.store.erasure import DEPARTURE_DAYS
from clozebot.tools.errors import ClozebotError

log = logging.getLogger(__name__)

_ANSWER_SECONDS = 3


class Upkeep:
    def __init__(self, store: Store, jobs: JobQueue) -> None:
        self._store, self._jobs = store, jobs

    async def report_interrupted(self, platform: str, command_prefix: str, tell: Tell) -> None:
        """Tell the owner of each job that an earlier process left unfinished."""
        for member, order in await self._store.orders.started(platform):
            if not self._jobs.has(order.id):
                await tell(member, interrupted(order, command_prefix))
                await self._store.orders.mark(order, "interrupted")

    async def database_answers(self) -> bool:
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                await self.workspaces("")  # any small query would do
        except ClozebotError, TimeoutError:
            return False
        return True

    async def workspaces(self, platform: str) -> set[str]:
        return await self._store.erasure.workspaces(platform)

    async def removed_from(self, platform: str, workspaces: Collection[str]) -> None:
        for workspace in workspaces:
            if await self._store.erasure.mark_departed(platform, workspace):
                message = "%s: removed from %s. Its data is deleted in %d days, unless the bot is added again"
                log.warning(message, platform.title(), workspace, DEPARTURE_DAYS)

    async def present_in(self, platform: str, workspaces: Collection[str]) -> None:
        await self._store.erasure.mark_present(platform, workspaces)

    async def tidy(self) -> None:
        if count := await self._store.erasure.tidy():
            log.info("Deleted the data of %d workspaces that had removed the bot", count)
