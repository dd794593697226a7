"""Getting the models and the queue ready while `serve` already answers."""

import asyncio
import logging
from collections.abc import Sequence

from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.library import demo_passage
from clozebot.bot.platforms.front import Front
from clozebot.bot.settings import Settings
from clozebot.bot.threads import in_daemon_thread
from clozebot.tools import ClozebotError, parse_passage
from clozebot.tools.devices import Device
from clozebot.tools.libraries import importing

log = logging.getLogger(__name__)

# A GPU merges the batches of jobs that run together. On a CPU they would only slow one another.
JOBS_OFF_CPU = 8
_POLL_SECONDS = 0.1


async def warm_up(settings: Settings, jobs: JobQueue, fronts: Sequence[Front]) -> None:
    """A failure is only logged: quizzes need no model, and the first job that does will try again."""
    device = settings.models_device
    jobs.run_at_once(settings.jobs or (1 if device in (None, "cpu") else JOBS_OFF_CPU))
    if not settings.preload:
        return
    # Imports slow the event loop, and a bot whose tokens are refused needs no model.
    while not any(front.is_connected for front in fronts):  # noqa: ASYNC110
        await asyncio.sleep(_POLL_SECONDS)
    try:
        await in_daemon_thread(lambda: parse_passage(demo_passage()))  # loads the language check
        if not (device or settings.jobs) and await in_daemon_thread(has_gpu):
            jobs.run_at_once(JOBS_OFF_CPU)
        if await in_daemon_thread(lambda: load_if_downloaded(device)):
            log.info("The models are loaded")
        else:
            log.info("The models will be downloaded on first use, or with `clozebot doctor --download`")
    except ClozebotError as error:
        log.error("The models could not be loaded. %s", error)
    except Exception:
        log.exception("The models could not be loaded")


def has_gpu() -> bool:
    with importing:
        from clozebot.tools.mlm.loading import best_device

    return best_device().type != "cpu"


def load_if_downloaded(device: Device) -> bool:
    with importing:
        from clozebot.tools.generate.models import load_models, missing_models

    if missing_models(device):
        return False
    load_models(device)
    return True
