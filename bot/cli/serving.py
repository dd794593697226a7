"""Putting together all that `clozebot serve` runs."""

import asyncio
import logging
import signal
from contextlib import suppress

from filelock import FileLock, Timeout

from clozebot.bot.agent import with_agent
from clozebot.bot.cli.warming_up import warm_up
from clozebot.bot.conversation.jobs import LLM_JOBS, JobQueue
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.logs import start_logging
from clozebot.bot.monitoring.endpoint import endpoint
from clozebot.bot.monitoring.metrics import Metrics, TimedConversation
from clozebot.bot.platforms.service import configured_fronts, serve
from clozebot.bot.settings import Settings
from clozebot.bot.store import Store, open_store
from clozebot.tools import ClozebotError

log = logging.getLogger(__name__)


def serve_until_stopped(settings: Settings) -> None:
    start_logging()
    log.info("Starting")
    with suppress(asyncio.CancelledError):
        asyncio.run(_serve_alone(settings))
    log.info("Stopped")


async def _serve_alone(settings: Settings) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    if task:
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
    async with open_store(settings.database) as store:
        try:
            lock = FileLock(settings.database.with_name("serve.lock")).acquire(blocking=False)
        except Timeout as error:
            raise ClozebotError("Another `clozebot serve` is using this CLOZEBOT_DATA_DIR. Stop it first.") from error
        with lock:
            await _serve(settings, store)


async def _serve(settings: Settings, store: Store) -> None:
    fronts, tools, metrics = configured_fronts(settings), Toolbox.from_settings(settings), Metrics()
    # A server that takes few calls at a time should not get them from many jobs.
    jobs = JobQueue(llm_jobs=min(LLM_JOBS, settings.llm_concurrency), on_end=metrics.job_ended)
    metrics.watch(jobs, fronts, tools.llm)
    conversation = with_agent(TimedConversation(store, tools, jobs, metrics), tools.llm)
    async with endpoint(settings.monitoring_address, metrics, fronts, conversation):
        warming = asyncio.create_task(warm_up(settings, jobs, fronts))
        try:
            await serve(fronts, conversation, settings.heartbeat)
        finally:
            warming.cancel()
