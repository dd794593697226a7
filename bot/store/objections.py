"""Students' reports of items that they think are wrong."""

from typing import NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.conditions import NAME
from clozebot.bot.store.database import MEMBER_ID, Database


class Objection(NamedTuple):
    gap: int
    name: str
    comment: str
    choice: int | None
    """Their first answer. A report from a private attempt has neither that nor their name."""


class Objections:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, member: Member, test_id: str, gap: int, comment: str) -> Member | None:
        """A student has one for each item. Returns the test's author if this is the first for the item."""
        async with self._database.transaction() as run:
            sql = """SELECT platform, workspace, user FROM tests t JOIN members m ON m.id = t.author
                     WHERE t.id = ?1 AND user != ''
                     AND NOT EXISTS (SELECT 1 FROM objections WHERE test = ?1 AND gap = ?2)"""
            authors = await run(sql, test_id, gap)
            await run(f"REPLACE INTO objections VALUES (?, ?, {MEMBER_ID}, ?, 0)", test_id, gap, *member, comment)
        return next((Member(*author) for author in authors), None)

    async def to_test(self, test_id: str) -> list[Objection]:
        sql = f"""SELECT o.gap, iif(q.is_private, 'a student', {NAME}), comment, choice
                  FROM objections o JOIN members m ON m.id = o.member
                  LEFT JOIN quizzes q ON (q.test, q.member) = (o.test, o.member) AND retry_of IS NULL
                  LEFT JOIN answers a ON (a.quiz, a.gap) = (q.id, o.gap) AND NOT q.is_private
                  WHERE o.test = ? ORDER BY o.gap, comment = '', 2"""
        return [Objection(*row) for row in await self._database.run(sql, test_id)]

    async def mark_read(self, test_id: str, gap: int) -> None:
        await self._database.run("UPDATE objections SET is_read = 1 WHERE (test, gap) = (?, ?)", test_id, gap)

    async def unread(self, author: Member) -> tuple[str, int] | None:
        """The test and gap of a report that waits for this author."""
        sql = f"SELECT test, gap FROM objections JOIN tests ON id = test WHERE author = {MEMBER_ID} AND NOT is_read"
        return next(iter(await self._database.run(f"{sql} LIMIT 1", *author)), None)
