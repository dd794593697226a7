"""Misses that come back. They are read from the answers, so a regrade adds or removes them by itself."""

from datetime import datetime
from typing import NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.review import Memory, first_wait
from clozebot.bot.store.conditions import GRADED_ANSWERS
from clozebot.bot.store.database import MEMBER_ID, Database
from clozebot.bot.store.times import stamp


class Miss(NamedTuple):
    quiz: str
    gap: int
    missed_at: datetime
    due: datetime
    turn: int
    """How often it has been reviewed."""
    choice: int | None
    """At its latest review."""
    card: str | None


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def misses(self, member: Member) -> list[Miss]:
        """The soonest due first."""
        sql = f"""SELECT quiz, gap, answered_at, due_at, coalesce(turn, 0), choice, card
                  FROM {GRADED_ANSWERS} LEFT JOIN reviews USING (quiz, gap)
                  WHERE member = {MEMBER_ID} AND NOT is_retry AND NOT is_right"""
        wait, misses = first_wait(self._database.now()), []
        for quiz, gap, answered_at, due_at, *review in await self._database.run(sql, *member):
            missed_at = datetime.fromisoformat(answered_at)
            due = datetime.fromisoformat(due_at) if due_at else missed_at + wait
            misses.append(Miss(quiz, gap, missed_at, due, *review))
        return sorted(misses, key=lambda miss: (miss.due, miss.gap))

    async def due(self, member: Member) -> list[Miss]:
        now = self._database.now()
        return [miss for miss in await self.misses(member) if miss.due <= now]

    async def record(self, miss: Miss, choice: int, memory: Memory) -> None:
        """Only the first answer of a turn counts."""
        sql = """INSERT INTO reviews SELECT id, ?, ?, ?, ?, ? FROM quizzes WHERE id = ? ON CONFLICT DO UPDATE
                 SET (turn, choice, card, due_at) = (excluded.turn, excluded.choice, excluded.card, excluded.due_at)
                 WHERE turn < excluded.turn"""
        await self._database.run(sql, miss.gap, miss.turn + 1, choice, memory.card, stamp(memory.due), miss.quiz)
