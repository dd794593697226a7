"""How a member has done. An answer that a test holds back counts for nothing here."""

from typing import NamedTuple

from clozebot.bot.classroom.levels import LevelResult
from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.results import Tally, by_type
from clozebot.bot.store.conditions import GRADED_ANSWERS, IS_COMPLETE, IS_HELD
from clozebot.bot.store.database import MEMBER_ID, Database
from clozebot.tools.cloze import Category

RECENT_DAYS = 14
_FIRST_ATTEMPTS = f"quizzes q JOIN tests t ON t.id = q.test WHERE q.member = {MEMBER_ID} AND q.retry_of IS NULL"


class Stats(NamedTuple):
    finished: int
    held: int
    """Quizzes that wait for a test to close."""
    first_answers: dict[str, Tally]
    recent_answers: dict[str, Tally]
    put_right: int
    """Misses that a retry got right."""


class Progress:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def stats(self, member: Member) -> Stats:
        sql = f"SELECT total({IS_COMPLETE}), total({IS_HELD}) FROM {_FIRST_ATTEMPTS}"
        [(finished, held)] = await self._database.run(sql, *member)
        sql = f"""SELECT is_retry, answered_at > date(clock(), '-{RECENT_DAYS} days'), category, sum(is_right), count(*)
                  FROM {GRADED_ANSWERS} WHERE member = {MEMBER_ID} GROUP BY 1, 2, 3"""
        first, recent, put_right = [], [], 0
        for is_retry, is_recent, category, right, answered in await self._database.run(sql, *member):
            if is_retry:
                put_right += right
            else:
                first.append((category and Category(category), Tally(right, answered)))
                recent += first[-1:] * is_recent
        return Stats(int(finished), int(held), by_type(first), by_type(recent), put_right)

    async def level_results(self, member: Member) -> list[LevelResult]:
        """Of finished quizzes that have a level, newest first."""
        sql = f"""SELECT level, sum(is_right), count(*) FROM {GRADED_ANSWERS} g JOIN quizzes q ON q.id = g.quiz
                  WHERE g.member = {MEMBER_ID} AND level IS NOT NULL AND NOT is_retry AND {IS_COMPLETE}
                  GROUP BY q.id ORDER BY max(answered_at) DESC, q.rowid DESC"""
        return [LevelResult(*row) for row in await self._database.run(sql, *member)]

    async def starters(self, member: Member) -> dict[str, bool]:
        """Whether each starter test that the member has begun is finished."""
        sql = f"SELECT t.starter, max({IS_COMPLETE}) FROM {_FIRST_ATTEMPTS} AND t.starter IS NOT NULL GROUP BY 1"
        return {starter: bool(is_finished) for starter, is_finished in await self._database.run(sql, *member)}

    async def finished_tests(self, member: Member) -> set[str]:
        rows = await self._database.run(f"SELECT t.id FROM {_FIRST_ATTEMPTS} AND {IS_COMPLETE}", *member)
        return {test_id for (test_id,) in rows}
