"""Each channel's class, and its answers to a posted test. For teachers only."""

import json
from datetime import datetime
from typing import NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.results import Sheet
from clozebot.bot.classroom.typed_text import one_line
from clozebot.bot.store.conditions import IS_STUDENT, NAME
from clozebot.bot.store.database import MEMBER_ID, Database

_NAME_CHARACTERS = 40


class Student(NamedTuple):
    handle: str
    user: str
    name: str


class Students:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, member: Member, name: str, channel: str) -> None:
        """With no transaction of its own, so that a class that starts together shares its commits."""
        await self._database.enrol(member)
        await self._database.run(f"INSERT OR IGNORE INTO students VALUES (?, {MEMBER_ID})", channel, *member)
        await self.rename(member, name)

    async def rename(self, member: Member, name: str) -> None:
        """A name is kept only for those whom a report lists. Every request comes here, so it reads before it writes."""
        name = one_line(name)[:_NAME_CHARACTERS]
        is_stale = f"name IS NOT ?1 AND id = {MEMBER_ID} AND EXISTS (SELECT 1 FROM students WHERE member = m.id)"
        if name and await self._database.run(f"SELECT 1 FROM members m WHERE {is_stale}", name, *member):
            await self._database.run(f"UPDATE members AS m SET name = ?1 WHERE {is_stale}", name, *member)

    async def all(self, teacher: Member) -> list[Student]:
        """Of every class in the teacher's workspace, by name."""
        return await self._where(teacher, "m.id IN (SELECT member FROM students)")

    async def find(self, teacher: Member, handle_or_user: str) -> Student | None:
        """Also one who is in no class."""
        return next(iter(await self._where(teacher, "? IN (handle, user)", handle_or_user)), None)

    async def _where(self, teacher: Member, condition: str, *parameters: str) -> list[Student]:
        sql = f"""SELECT handle, user, {NAME} FROM members m WHERE (platform, workspace) = (?, ?) AND {IS_STUDENT}
                  AND {condition} ORDER BY 3 COLLATE NOCASE"""
        return [Student(*row) for row in await self._database.run(sql, *teacher[:2], *parameters)]

    async def sheets(self, teacher: Member, test_id: str) -> list[Sheet]:
        """First attempts, and an empty sheet for everyone else in the channels where it was posted. By name.

        Private attempts are left out. With any, so are the empty sheets, which would tell who had made them.
        """
        sql = f"""SELECT {NAME}, (SELECT json_group_array(json_array(gap, choice)) FROM answers WHERE quiz = q.id),
                         (SELECT max(answered_at) FROM answers WHERE quiz = q.id)
                  FROM members m LEFT JOIN quizzes q ON q.member = m.id AND q.test = ?3 AND q.retry_of IS NULL
                  WHERE (platform, workspace) = (?1, ?2) AND {IS_STUDENT} AND (NOT q.is_private OR NOT ?4 AND m.id IN (
                      SELECT member FROM students JOIN posts USING (channel) WHERE test = ?3))
                  ORDER BY 1 COLLATE NOCASE"""
        rows = await self._database.run(sql, *teacher[:2], test_id, await self.has_private_attempts(test_id))
        return [
            Sheet(name, dict(json.loads(choices)), last and datetime.fromisoformat(last))
            for name, choices, last in rows
        ]

    async def has_private_attempts(self, test_id: str) -> bool:
        sql = (
            f"SELECT 1 FROM quizzes q JOIN members m ON m.id = q.member WHERE test = ? AND is_private AND {IS_STUDENT}"
        )
        return bool(await self._database.value(f"{sql} LIMIT 1", test_id))
