"""How long a teacher waits for a class's report, in a store that years of use have filled."""

import asyncio
import json
import math
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from clozebot.bot.classroom.assignments import Terms
from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.requests import Channel, Command, Request
from clozebot.bot.conversation.screens import Screen
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.library import starter_tests
from clozebot.bot.settings import Settings
from clozebot.bot.store import open_store
from clozebot.bot.store.database import new_id
from clozebot.tools import ClozeTest

_TEACHER = Member("discord", "school", "teacher")
_CLASSES = 5
_PARTS = ("overview", "students", "items", "csv", "chart")


class ReportFigures(NamedTuple):
    answers: int
    students: int
    items: int
    megabytes: int
    seconds: dict[str, float]
    """For each part of the report, the first time that it is asked for after a start."""


def measure_report(*, answers: int = 1_000_000, students: int = 200, seed: int = 0) -> ReportFigures:
    """From the `report` command to its screen, through the conversation. The school has five classes of that size."""
    parts = sorted(starter_tests(), key=lambda test: len(test.gaps))[-3:]
    test = ClozeTest(id="long", text="\n\n".join(p.text for p in parts), gaps=[i for p in parts for i in p.gaps])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clozebot.sqlite3"
        posts = asyncio.run(_post(path, test, math.ceil(answers / students / len(test.gaps))))
        stored = _answer(path, test, posts, students, random.Random(seed))
        seconds = asyncio.run(_time_reports(path, students))
        return ReportFigures(stored, students, len(test.gaps), path.stat().st_size // 10**6, seconds)


async def _post(path: Path, test: ClozeTest, copies: int) -> dict[str, int]:
    """Returns each copy's class."""
    posts = {new_id(): n % _CLASSES for n in range(copies)}
    async with open_store(path) as store:
        for test_id, room in posts.items():
            await store.tests.add(test_id, _TEACHER, test)
            await store.assignments.post(test_id, str(room), Terms())
    return posts


def _answer(path: Path, test: ClozeTest, posts: dict[str, int], students: int, chance: random.Random) -> int:
    """In bulk, since a million presses would take most of an hour. Returns how many answers there are."""
    asked = json.dumps(list(range(len(test.gaps))))
    with closing(sqlite3.connect(path)) as connection, connection:
        classes: list[list[tuple[int | None, float]]] = [[] for _ in range(_CLASSES)]
        for n in range(_CLASSES * students):
            sql = "INSERT INTO members (platform, workspace, user, handle, name) VALUES (?, ?, ?, ?, ?)"
            member = connection.execute(sql, (*_TEACHER[:2], str(n), new_id(), f"Student {n}")).lastrowid
            connection.execute("INSERT INTO students VALUES (?, ?)", (str(n % _CLASSES), member))
            classes[n % _CLASSES].append((member, chance.uniform(0.2, 0.9)))
        for test_id, room in posts.items():
            for member, skill in classes[room]:
                sql = "INSERT INTO quizzes (id, member, test, asked) VALUES (?, ?, ?, ?)"
                connection.execute(sql, (quiz := new_id(), member, test_id, asked))
                rows = []
                for gap, item in enumerate(test.gaps):
                    choice = item.key_place if chance.random() < skill else chance.randrange(len(item.options))
                    rows.append((quiz, gap, choice, item.accepts(choice), item.category))
                sql = "INSERT INTO answers (quiz, gap, choice, is_right, category) VALUES (?, ?, ?, ?, ?)"
                connection.executemany(sql, rows)
        return int(connection.execute("SELECT count(*) FROM answers").fetchone()[0])


async def _time_reports(path: Path, students: int) -> dict[str, float]:
    screens: list[Screen] = []

    async def show(screen: Screen) -> None:
        screens.append(screen)

    async def is_admin() -> bool:
        return True

    seconds = {}
    async with open_store(path) as store:
        conversation = Conversation(store, Toolbox.from_settings(Settings()))
        for part in _PARTS:
            start = time.perf_counter()
            await conversation.handle(
                Request(_TEACHER, Command("report", part), show, is_admin, "/", Channel("0", show))
            )
            seconds[part] = round(time.perf_counter() - start, 3)
    if any(screen.is_refusal for screen in screens) or f"{students} of {students}" not in screens[0].text:
        raise RuntimeError(f"That was no report on the whole class: {[screen.text[:200] for screen in screens]}")
    return seconds
