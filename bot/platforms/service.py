"""Running the configured fronts side by side, so that one failing leaves the other alone."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import SecretStr

from clozebot.bot.conversation.core import Conversation
from clozebot.bot.monitoring.health import check_health
from clozebot.bot.platforms.discord import DiscordFront
from clozebot.bot.platforms.front import COMMAND_PREFIX, Front, SetupError
from clozebot.bot.platforms.slack import SlackFront
from clozebot.bot.settings import Settings

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 2.0
# Discord resets a token after 1,000 logins in a day, which this pace cannot reach.
_LONGEST_RETRY_SECONDS = 300
_HEARTBEAT_SECONDS = 1
CHORE_SECONDS = 60.0
_TIDY_EVERY = 60


def configured_fronts(settings: Settings) -> list[Front]:
    fronts: list[Front] = []
    if settings.discord_token:
        fronts.append(DiscordFront(_reveal(settings.discord_token)))
    if settings.slack_bot_token or settings.slack_app_token:
        tokens = _reveal(settings.slack_bot_token), _reveal(settings.slack_app_token)
        fronts.append(SlackFront(*tokens, settings.slack_api_url))
    return fronts


async def serve(fronts: list[Front], conversation: Conversation, heartbeat: Path) -> None:
    """Serve until cancelled. Raises SetupError once every platform has refused the bot."""
    chores = [
        asyncio.create_task(_beat(fronts, conversation, heartbeat)),
        asyncio.create_task(_every(CHORE_SECONDS, partial(_remind, fronts, conversation))),
        asyncio.create_task(_every(_TIDY_EVERY * CHORE_SECONDS, lambda: conversation.upkeep.tidy())),
    ]
    try:
        async with asyncio.TaskGroup() as group:
            running = [group.create_task(_keep_running(front, conversation)) for front in fronts]
    finally:
        for chore in chores:
            chore.cancel()
        heartbeat.unlink(missing_ok=True)  # noqa: ASYNC240
    # A bot that every workspace has removed gets no further than this.
    await conversation.upkeep.tidy()
    raise SetupError(" ".join(task.result() for task in running))


async def _keep_running(front: Front, conversation: Conversation) -> str:
    """Returns why the platform refuses the bot."""
    delay = FIRST_RETRY_SECONDS
    while True:
        started = time.monotonic()
        try:
            await front.run(conversation)
        except SetupError as error:
            log.error("%s has stopped: %s", front.name.title(), error)
            return str(error)
        except Exception as error:
            log.error("%s failed (%s), and will be tried again", front.name.title(), type(error).__name__)
        if time.monotonic() - started > _LONGEST_RETRY_SECONDS:
            delay = FIRST_RETRY_SECONDS
        await asyncio.sleep(delay)
        delay = min(2 * delay, _LONGEST_RETRY_SECONDS)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    # Not at once, so that the fronts can first find out which workspaces have added the bot again.
    await asyncio.sleep(CHORE_SECONDS)
    while True:
        try:
            await chore()
        except Exception:
            log.exception("A chore failed, and will be tried again")
        await asyncio.sleep(seconds)


async def _remind(fronts: list[Front], conversation: Conversation) -> None:
    for front in fronts:
        if front.is_connected:
            await conversation.reviewing.remind(front.name, COMMAND_PREFIX, front.tell)


async def _beat(fronts: list[Front], conversation: Conversation, heartbeat: Path) -> None:
    """Health as a file, which can be read where the endpoint is off, or its port is another bot's."""
    while True:
        if any(front.is_connected for front in fronts) and (await check_health(fronts, conversation)).is_well:
            with suppress(OSError):
                await asyncio.to_thread(heartbeat.touch)
        await asyncio.sleep(_HEARTBEAT_SECONDS)


def _reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value().strip() if secret else ""
