"""What a member has lately brought, made or opened, which is what they mean by "this" or "it"."""

from typing import Literal, NamedTuple

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.conditions import IS_REPLACED
from clozebot.bot.store.database import MEMBER_ID, Database

_LISTED = 6


class Thing(NamedTuple):
    kind: Literal["passage", "pasted test", "test"]
    id: str


class Recent:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def things(self, member: Member) -> list[Thing]:
        """Newest first."""
        sql = f"""SELECT kind, id FROM (
                      SELECT 'passage' AS kind, id, member, created_at FROM orders
                      UNION ALL SELECT 'pasted test', id, member, created_at FROM checks
                      UNION ALL SELECT 'test', id, author, created_at FROM tests t WHERE NOT {IS_REPLACED}
                      UNION ALL SELECT 'test', t.id, m.id, opened_at FROM members m JOIN tests t ON t.id = opened_test
                  ) WHERE member = {MEMBER_ID} GROUP BY kind, id ORDER BY max(created_at) DESC LIMIT {_LISTED}"""
        return [Thing(*row) for row in await self._database.run(sql, *member)]
