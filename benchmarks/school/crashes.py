"""Killing the bot again and again during a quiz, and then comparing the database with what students were shown."""

import asyncio
import random
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.school.lessons import QUIZ, School, open_school
from benchmarks.school.paces import PACES, Pace
from benchmarks.school.students import Student

_DOUBLE_SHARE = 0.1
# Every kill needs an answer that is still to come, and those on their way at the kill before it may get through.
_SHARE_WITH_KILLS = 0.8


class Audit(NamedTuple):
    answers_shown: int
    answers_stored: int
    lost: int
    """Not stored as some feedback showed it, stored only afterwards, or asked again."""
    counted_twice: int
    wrong_scores: int
    """Students whose last screen disagrees with their feedback."""
    integrity: str

    @property
    def is_clean(self) -> bool:
        return self == (self.answers_stored, self.answers_shown, 0, 0, 0, "ok")


class CrashFigures(NamedTuple):
    students: int
    kills: int
    repeated_presses: int
    """Made because no reply came."""
    double_presses: int
    audit: Audit


def measure_crashes(
    *, kills: int = 50, students: int = 500, pace: Pace = PACES["usual"], has_models: bool = True, seed: int = 0
) -> CrashFigures:
    """Each SIGKILL is sent the moment that a seeded one of the feedbacks reaches its platform."""
    return asyncio.run(_measure(kills, students, pace, has_models, seed))


async def _measure(kills: int, count: int, pace: Pace, has_models: bool, seed: int) -> CrashFigures:
    moments = sorted(random.Random(seed).sample(range(1, int(_SHARE_WITH_KILLS * count * len(QUIZ.gaps))), kills))
    async with open_school(count, has_models=has_models) as school:
        students = [Student(seat, f"{seed} {n}", double_share=_DOUBLE_SHARE) for n, seat in enumerate(school.seats)]
        posts, killer = await school.post_quiz(), _Killer(school, moments)
        for student in students:
            student.on_new_feedback = killer.count_feedback
        async with asyncio.TaskGroup() as group:
            restarting = group.create_task(killer.keep_restarting())
            await school.take_quiz(students, posts, pace)
            restarting.cancel()
        school.bot.kill()
        await school.bot.ended()
        repeated, double = sum(s.repeated_presses for s in students), sum(s.double_presses for s in students)
        return CrashFigures(count, killer.kills, repeated, double, audit(school.bot.database, students))


class _Killer:
    def __init__(self, school: School, moments: list[int]) -> None:
        self._school, self._moments = school, moments
        self.kills = self._feedbacks = 0
        self._is_down = asyncio.Event()

    def count_feedback(self) -> None:
        self._feedbacks += 1
        if self._moments and self._feedbacks >= self._moments[0] and not self._is_down.is_set():
            self._school.bot.kill()
            self._is_down.set()
            del self._moments[0]
            self.kills += 1

    async def keep_restarting(self) -> None:
        while True:
            async with self._school.generating():
                await self._is_down.wait()
            await self._school.bot.ended()
            await self._school.bot.start()
            self._is_down.clear()


def audit(database: Path, students: Sequence[Student]) -> Audit:
    """Read with plain SQL, so that a fault in the store's own queries cannot hide one in its rows."""
    sql = """SELECT platform, workspace, user, gap, choice, is_right, answered_at
             FROM answers JOIN quizzes q ON q.id = quiz JOIN members m ON m.id = member"""
    stored = defaultdict(list)
    with closing(sqlite3.connect(database)) as connection:
        checks = [*connection.execute("PRAGMA integrity_check"), *connection.execute("PRAGMA foreign_key_check")]
        for *member, gap, choice, is_right, moment in connection.execute(sql):
            stored[*member, gap].append((QUIZ.gaps[gap].options[choice], is_right, datetime.fromisoformat(moment)))
    shown = lost = wrong_scores = 0
    for student in students:
        missing = {
            seen.gap
            for seen in student.feedback
            if not any(
                (word, is_right) == (seen.word, seen.is_right) and moment <= seen.shown_at
                for word, is_right, moment in stored[*student.seat.member, seen.gap]
            )
        }
        shown += len({seen.gap for seen in student.feedback})
        lost += len(missing | set(student.asked_again))
        wrong_scores += student.score != len({seen.gap for seen in student.feedback if seen.is_right})
    rows = [len(answers) for answers in stored.values()]
    integrity = "; ".join(str(check[0]) for check in checks)
    return Audit(shown, sum(rows), lost, sum(count > 1 for count in rows), wrong_scores, integrity)
