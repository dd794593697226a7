"""A running bot, a teacher on each platform, and classes that are split evenly between the two."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.school.bot_process import BotProcess
from benchmarks.school.paces import Pace
from benchmarks.school.seats import Platform, Shown, open_platforms
from benchmarks.school.students import Signal, Student
from benchmarks.school.teachers import Teacher, unseen_passages

from clozebot.bot.library import starter_tests
from clozebot.bot.store import open_store
from clozebot.bot.store.database import new_id

QUIZ = max(starter_tests(), key=lambda test: (len(test.gaps), len(test.text)))


class School:
    def __init__(self, bot: BotProcess, platforms: Sequence[Platform], students: int) -> None:
        self.bot, self.platforms = bot, platforms
        self.seats = [platforms[n % len(platforms)].seat(f"student{n}") for n in range(students)]
        self._teachers, self._passages = [Teacher(platform) for platform in platforms], unseen_passages()

    @property
    def tests_made(self) -> int:
        return sum(teacher.tests_made for teacher in self._teachers)

    async def post_quiz(self) -> dict[str, Shown]:
        """A new copy for each platform's class. Returns the posts, by platform."""
        posts = {}
        for teacher in self._teachers:
            async with open_store(self.bot.database) as store:
                stored = await store.tests.add(new_id(), teacher.seat.member, QUIZ)
            posts[teacher.seat.member.platform] = await teacher.post(stored.id)
        return posts

    async def take_quiz(self, students: Sequence[Student], posts: dict[str, Shown], pace: Pace) -> None:
        signal = Signal(len(students))
        async with asyncio.TaskGroup() as group:
            for student in students:
                group.create_task(student.take(posts[student.seat.member.platform], pace, signal))

    @asynccontextmanager
    async def generating(self) -> AsyncIterator[None]:
        """Both teachers keep asking for tests, so that when one job ends the next is already waiting."""
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(teacher.keep_generating(self._passages)) for teacher in self._teachers]
            yield
            for task in tasks:
                task.cancel()


@asynccontextmanager
async def open_school(students: int, *, has_models: bool) -> AsyncIterator[School]:
    with tempfile.TemporaryDirectory() as folder:
        async with open_platforms() as platforms:
            bot = BotProcess(Path(folder), *platforms, has_models=has_models)
            try:
                await bot.start()
                yield School(bot, platforms, students)
            except Exception as error:
                error.add_note(f"The bot's log ends:\n{bot.log[-2_000:]}")
                raise
            finally:
                bot.kill()
                await bot.ended()
