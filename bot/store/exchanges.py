"""The agent's memory, by member and thread."""

from typing import NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.database import KEPT_DAYS, MEMBER_ID, Database

KEPT_EXCHANGES = 6
_FRESH = f"created_at >= strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-{KEPT_DAYS['exchanges']} days')"


class Exchange(NamedTuple):
    words: str
    reply: str


class Exchanges:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def recent(self, member: Member, thread: str) -> list[Exchange]:
        """Oldest first."""
        sql = f"SELECT words, reply FROM exchanges WHERE member = {MEMBER_ID} AND thread = ? AND {_FRESH} ORDER BY id"
        return [Exchange(*row) for row in await self._database.run(sql, *member, thread)]

    async def add(self, member: Member, thread: str, exchange: Exchange) -> None:
        await self._database.enrol(member)
        sql = f"INSERT INTO exchanges (member, thread, words, reply) VALUES ({MEMBER_ID}, ?, ?, ?)"
        await self._database.run(sql, *member, thread, *exchange)
        stale = f"""DELETE FROM exchanges WHERE NOT {_FRESH} OR id IN (
                        SELECT id FROM exchanges WHERE member = {MEMBER_ID} AND thread = ?
                        ORDER BY id DESC LIMIT -1 OFFSET {KEPT_EXCHANGES})"""
        await self._database.run(stale, *member, thread)
