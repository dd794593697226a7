"""Posted tests: their terms, their announcements, and the teacher's rulings."""

from datetime import datetime
from zoneinfo import ZoneInfo

from clozebot.bot.classroom.assignments import Terms
from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.rulings import Ruling
from clozebot.bot.local_zone import local_zone
from clozebot.bot.store.conditions import IS_STUDENT
from clozebot.bot.store.database import Database
from clozebot.bot.store.times import stamp

TERMS = "assignments.is_test, assignments.due_at, assignments.time_zone"
_WAITING_DAYS = 7


def terms_from(is_test: int | None, due_at: str | None, zone: str | None) -> Terms | None:
    """From the columns in TERMS, which are null for a test that is not posted."""
    due = datetime.fromisoformat(due_at).astimezone(ZoneInfo(zone) if zone else local_zone()) if due_at else None
    return None if is_test is None else Terms(bool(is_test), due)


def _due_columns(due: datetime | None) -> tuple[str | None, str | None]:
    return (stamp(due), str(due.tzinfo)) if due else (None, None)


class Assignments:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def post(self, test_id: str, channel: str, terms: Terms) -> int | None:
        """Open the test to its workspace, unless it is. Returns the post's id, or None for a repeat within a minute."""
        due_at, zone = _due_columns(terms.due)
        async with self._database.transaction() as run:
            sql = "INSERT OR IGNORE INTO assignments VALUES (?, ?, ?, ?)"
            await run(sql, test_id, terms.is_test, due_at, zone)
            sql = """INSERT INTO posts (test, channel, posted_at) SELECT ?1, ?2, clock() WHERE NOT EXISTS (
                         SELECT 1 FROM posts JOIN assignments USING (test) WHERE test = ?1 AND channel = ?2
                         AND due_at IS ?3 AND posted_at > strftime('%Y-%m-%dT%H:%M:%fZ', clock(), '-1 minute')
                     ) RETURNING id"""
            return next((post for (post,) in await run(sql, test_id, channel, due_at)), None)

    async def take_back(self, test_id: str, post: int) -> None:
        async with self._database.transaction() as run:
            await run("DELETE FROM posts WHERE id = ?", post)
            await run("DELETE FROM assignments WHERE test = ? AND test NOT IN (SELECT test FROM posts)", test_id)

    async def set_due(self, test_id: str, due: datetime | None) -> None:
        sql = "UPDATE assignments SET due_at = ?, time_zone = ? WHERE test = ?"
        await self._database.run(sql, *_due_columns(due), test_id)

    async def channels(self, test_id: str) -> set[str]:
        rows = await self._database.run("SELECT channel FROM posts WHERE test = ?", test_id)
        return {channel for (channel,) in rows}

    async def has_posts(self, channel: str) -> bool:
        return bool(await self._database.value("SELECT 1 FROM posts WHERE channel = ? LIMIT 1", channel))

    async def newest(self, member: Member, channel: str) -> str | None:
        """The test last posted in this channel, or else anywhere in the workspace."""
        sql = """SELECT test FROM posts JOIN tests t ON t.id = test JOIN members m ON m.id = t.author
                 WHERE (platform, workspace) = (?, ?) ORDER BY channel = ? DESC, posts.id DESC LIMIT 1"""
        test_id: str | None = await self._database.value(sql, *member[:2], channel)
        return test_id

    async def waiting_for(self, member: Member, channel: str) -> str | None:
        """The test due soonest that the student has not begun, of those posted lately here or in a class of theirs."""
        sql = f"""SELECT t.id FROM posts JOIN assignments USING (test) JOIN tests t ON t.id = test
                  JOIN members author ON author.id = t.author AND (author.platform, author.workspace) = (?1, ?2)
                  LEFT JOIN members m ON (m.platform, m.workspace, m.user) = (?1, ?2, ?3)
                  WHERE channel IN (SELECT ?4 UNION SELECT channel FROM students WHERE member = m.id)
                  AND (m.id IS NULL OR {IS_STUDENT})
                  AND coalesce(due_at > clock(), posted_at > date(clock(), '-{_WAITING_DAYS} days'))
                  AND NOT EXISTS (SELECT 1 FROM quizzes q WHERE q.test = t.id AND q.member = m.id)
                  ORDER BY due_at NULLS LAST, posts.id DESC LIMIT 1"""
        test_id: str | None = await self._database.value(sql, *member, channel)
        return test_id

    async def rulings(self, test_id: str) -> list[Ruling]:
        rows = await self._database.run("SELECT gap, choice FROM rulings WHERE test = ?", test_id)
        return [Ruling(*row) for row in rows]

    async def rule(self, test_id: str, ruling: Ruling, *, holds: bool) -> None:
        add = "INSERT OR IGNORE INTO rulings VALUES (?, ?, ?)"
        remove = "DELETE FROM rulings WHERE (test, gap, choice) = (?, ?, ?)"
        await self._database.run(add if holds else remove, test_id, *ruling)
