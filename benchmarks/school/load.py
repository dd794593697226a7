"""How long students wait for feedback while the same process generates."""

import asyncio
import gc
import logging
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import psutil
from benchmarks.school.lessons import School, open_school
from benchmarks.school.paces import PACES
from benchmarks.school.seats import Shown
from benchmarks.school.students import Student

log = logging.getLogger(__name__)


class LoadFigures(NamedTuple):
    students: int
    answers: int
    seconds: float
    p50_ms: float
    """From when an answer's press was due until the platform had its feedback, so the fakes' own work is included."""
    p99_ms: float
    max_ms: float
    late_acknowledgements: int
    """Of all presses, not only answers. One that never came counts too."""
    refusals: int
    tests_generated: int
    peak_megabytes: int
    """The bot's, since its start."""
    cores_taken_by_others: float
    """Unless this is near 0, the machine was busy and the times say little."""


def measure_load(
    paces: Sequence[str] = ("usual",), *, students: int = 500, has_models: bool = True, seed: int = 0
) -> dict[str, LoadFigures]:
    """One quiz for each of the named `PACES`, all on one bot. Without models, a stand-in generates."""
    gc.disable()  # or this process's own pauses would count against the bot
    try:
        return asyncio.run(_measure([name for name in PACES if name in paces], students, has_models, seed))
    finally:
        gc.enable()


async def _measure(paces: list[str], students: int, has_models: bool, seed: int) -> dict[str, LoadFigures]:
    async with open_school(students, has_models=has_models) as school:
        posts, figures = {name: await school.post_quiz() for name in paces}, {}
        async with school.generating():
            for name in paces:
                while not (PACES[name].is_cold or school.tests_made):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
                figures[name] = await _lesson(school, posts[name], name, seed)
                log.info("%s: %s", name, figures[name])
        return figures


async def _lesson(school: School, posts: dict[str, Shown], pace: str, seed: int) -> LoadFigures:
    students = [Student(seat, f"{seed} {pace} {n}") for n, seat in enumerate(school.seats)]
    start, made_before, others_before = time.perf_counter(), school.tests_made, _others_cpu_seconds(school)
    await school.take_quiz(students, posts, PACES[pace])
    seconds = time.perf_counter() - start
    waits = sorted(wait for student in students for wait in student.waits)
    p50, p99, longest = (round(1_000 * waits[math.ceil(share * len(waits)) - 1], 1) for share in (0.5, 0.99, 1))
    return LoadFigures(
        len(students),
        len(waits),
        round(seconds, 1),
        p50,
        p99,
        longest,
        sum(platform.take_missed_acknowledgements() for platform in school.platforms),
        sum(student.refusals for student in students),
        school.tests_made - made_before,
        school.bot.peak_megabytes,
        round((_others_cpu_seconds(school) - others_before) / seconds, 2),
    )


def _others_cpu_seconds(school: School) -> float:
    machine, bot = psutil.cpu_times(), psutil.Process(school.bot.pid).cpu_times()
    return machine.user + machine.nice + machine.system - bot.user - bot.system - time.process_time()
