"""Runs the features of one interface and size in a new process, which has a data folder of its own."""

import asyncio
import os
import pkgutil
import re
import resource
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack
from multiprocessing import get_context
from statistics import median
from typing import TYPE_CHECKING, NamedTuple, cast

from benchmarks.speed.features import AFTER_GENERATING, FEATURES, Feature, Runs
from benchmarks.speed.inputs import Sample, Workload
from benchmarks.speed.interface import Interface
from benchmarks.speed.markdown import duration

if TYPE_CHECKING:
    from benchmarks.speed.plain_pass import PlainPass


# By name, so that no process holds another interface's libraries. Python is first: its warm-up does first-run work.
INTERFACES = {
    "python": "through_python:Python",
    "plain": "plain_pass:PlainPass",
    "cli": "through_commands:Commands",
    "mcp": "through_mcp:Mcp",
    "chat": "through_chat:Chat",
}
_ENOUGH_SECONDS = 13
"""A feature that has taken this long is not run on further samples."""


class Timing(NamedTuple):
    seconds: list[float]
    """One for each sample that was run, in their order. For a quiz, one for each answer."""
    peak_megabytes: float = 0
    """Of the measuring process, so far."""

    @property
    def median(self) -> float:
        return median(self.seconds)


class Failure:
    """In place of a measurement. Its cause has gone to standard error."""


def in_new_process[T](work: Callable[[], T]) -> T | Failure:
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), _move_into, (folder,)) as pool,
    ):
        try:
            return pool.submit(work).result()
        except Exception as error:  # the other measurements are still worth having
            traceback.print_exception(error)
            return Failure()


def time_features(interface: str, names: Sequence[str], workload: Workload) -> dict[str, Timing | Failure]:
    return asyncio.run(_time_features(interface, names, workload))


def _move_into(folder: str) -> None:
    """Away from the user's settings, .env and data, so that no LLM or model server is called."""
    os.chdir(folder)
    for name in filter(re.compile("CLOZEBOT_(?!DEVICE$)|OPENAI_").match, list(os.environ)):
        del os.environ[name]
    os.environ |= {"CLOZEBOT_DATA_DIR": folder, "CLOZEBOT_DEVICE": device()}


def device() -> str:
    return os.environ.get("CLOZEBOT_DEVICE") or "cpu"


async def _time_features(name: str, features: Sequence[str], workload: Workload) -> dict[str, Timing | Failure]:
    interface: Interface = pkgutil.resolve_name(f"{__package__}.{INTERFACES[name]}")()
    runs, timings = Runs(interface), dict[str, Timing | Failure]()

    async def run(feature: Feature, sample: Sample) -> None:
        if name == "plain" and feature.passages:
            cast("PlainPass", interface).read(feature.passages(sample))
        else:
            await feature.run(runs, sample)

    async with AsyncExitStack() as resources:
        await interface.open(resources)
        for feature in features:
            try:
                if interface.is_warm:
                    await run(FEATURES[feature], workload.warm_up)
                interface.seconds = []
                made = timings.get("generate") if feature in AFTER_GENERATING else None
                for sample in workload.samples[: len(made.seconds) if isinstance(made, Timing) else None]:
                    if sum(interface.seconds) < _ENOUGH_SECONDS:
                        await run(FEATURES[feature], sample)
                timings[feature] = timing = Timing(interface.seconds.copy(), _peak_megabytes())
                print(f"  {feature}: {duration(timing.median)}", file=sys.stderr)
            except Exception as error:
                timings[feature] = Failure()
                print(f"  {feature}: {error!r}", file=sys.stderr)
    return timings


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
