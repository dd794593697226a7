"""`clozebot doctor`. Each check says what it found, or raises with the way to mend it."""

import asyncio
import shutil
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from clozebot.bot.settings import Settings, load_settings
from clozebot.tools.devices import Backend, Device
from clozebot.tools.errors import ClozebotError
from clozebot.tools.llm import LLM

if TYPE_CHECKING:
    from clozebot.bot.platforms.front import Front

_HEARTBEAT_AGE_SECONDS = 60
_PLATFORM_SECONDS = 20
_MODELS_GB = 5.4
_WITHOUT_WEIGHTS_GB = 0.5


def run(arguments: Namespace) -> int:
    settings = load_settings()
    if arguments.health:
        return _report({"Serving": partial(_serving, settings)})

    from clozebot.bot.logs import start_logging
    from clozebot.bot.platforms.service import configured_fronts

    start_logging()
    device = settings.models_device
    runs_on: dict[str, Callable[[], str]] = (
        {"Model server": partial(check_backend, device)}
        if isinstance(device, Backend)
        else {"Device": partial(_device, device)}
    )
    checks: dict[str, Callable[[], str]] = {
        "Database": lambda: asyncio.run(_database(settings.database)),
        **runs_on,
        "Models": partial(_models, device, download=arguments.download),
        "LLM": lambda: asyncio.run(check_llm(settings.llm)),
        "Discord": lambda: "not used: CLOZEBOT_DISCORD_TOKEN is not set",
        "Slack": lambda: "not used: CLOZEBOT_SLACK_BOT_TOKEN and CLOZEBOT_SLACK_APP_TOKEN are not set",
    }
    return _report(checks | {front.name.title(): partial(_platform, front) for front in configured_fronts(settings)})


def _report(checks: dict[str, Callable[[], str]]) -> int:
    status = 0
    for name, check in checks.items():
        try:
            print(f"ok    {name}: {check()}", flush=True)
        except ClozebotError as error:
            print(f"FAIL  {name}: {error}", flush=True)
            status = 1
    return status


def _serving(settings: Settings) -> str:
    if settings.heartbeat.exists() and time.time() - settings.heartbeat.stat().st_mtime < _HEARTBEAT_AGE_SECONDS:
        return "connected to a platform"
    raise ClozebotError("`clozebot serve` is not running, or is connected to no platform. See its log.")


async def _database(path: Path) -> str:
    from clozebot.bot.store.database import open_database

    async with open_database(path) as database:
        if await database.run("PRAGMA quick_check") != [("ok",)]:
            raise ClozebotError(f"{path} is damaged. Restore it from a copy.")
        await database.run("DELETE FROM seen_events WHERE 0")  # fails on a file that cannot be written
    return str(path)


def _device(name: str | None) -> str:
    import torch

    from clozebot.tools.mlm.loading import best_device, best_dtype, uses_int8

    device = torch.device(name) if name else best_device()
    try:
        torch.zeros(1, device=device)
    except (AssertionError, RuntimeError) as error:
        raise ClozebotError(f"torch cannot use {device}. Unset CLOZEBOT_DEVICE, or install a torch for it.") from error
    floats = str(best_dtype(device)).removeprefix("torch.")
    return f"{device}, in int8 and {floats}" if uses_int8(device) else f"{device}, in {floats}"


def check_backend(backend: Backend) -> str:
    from clozebot.tools.mlm.remote import RemoteNetwork
    from clozebot.tools.models import CHECKER, ENTAILMENT, PROPOSER

    for name in (PROPOSER, CHECKER, ENTAILMENT):
        network = RemoteNetwork(backend, name)
        network.run([network.served.trial_row])
    return f"{backend.url} runs all three models"


def _models(device: Device, *, download: bool) -> str:
    from clozebot.bot.cli.progress import progress_on_stderr
    from clozebot.tools.generate.models import load_models, missing_models

    missing, gigabytes = missing_models(device), _WITHOUT_WEIGHTS_GB if isinstance(device, Backend) else _MODELS_GB
    if missing and not download:
        if shutil.disk_usage(Path.home()).free < gigabytes * 1e9:
            raise ClozebotError(f"The models need up to {gigabytes} GB, and the disk has less. Free some space.")
        return f"{', '.join(missing)} will be downloaded on first use, or now with `clozebot doctor --download`"
    with progress_on_stderr() as progress:
        load_models(device, progress)
    return "the tokenizers and spaCy load" if isinstance(device, Backend) else "all are downloaded, and they load"


async def check_llm(llm: LLM | None) -> str:
    if llm is None:
        return "not used: CLOZEBOT_LLM_MODEL is not set"
    from clozebot.tools.llm.client import Client
    from clozebot.tools.llm.question import Form, Question

    class Greeting(Form):
        word: str

    async with Client(llm) as client:
        await client.ask(Question('Reply with the JSON object {"word": "hello"}.', {}, Greeting))
    return f"{llm.model} at {llm.host} answers"


def _platform(front: Front) -> str:
    try:
        return asyncio.run(asyncio.wait_for(front.check(), _PLATFORM_SECONDS))
    except ClozebotError:
        raise
    except Exception as error:
        raise ClozebotError(f"It did not answer ({type(error).__name__}). Check the connection.") from error
