"""Mentions in channels that wait for their writers to ask for the private reply."""

from typing import NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.database import MEMBER_ID, Database, new_id

_KEPT_MENTIONS = 3


class StoredMention(NamedTuple):
    text: str
    file_name: str | None = None
    file: bytes | None = None


class Mentions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, member: Member, mention: StoredMention) -> str:
        await self._database.make_room("mentions", member, rows=_KEPT_MENTIONS)
        sql = f"INSERT INTO mentions (id, member, text, file_name, file) VALUES (?, {MEMBER_ID}, ?, ?, ?)"
        await self._database.run(sql, mention_id := new_id(), *member, *mention)
        return mention_id

    async def take(self, member: Member, mention_id: str) -> StoredMention | None:
        """Only once, so that a second press does not do the work twice."""
        sql = f"DELETE FROM mentions WHERE member = {MEMBER_ID} AND id = ? RETURNING text, file_name, file"
        return next((StoredMention(*row) for row in await self._database.run(sql, *member, mention_id)), None)
