"""The teachers whom a workspace's admins have named."""

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.database import MEMBER_ID, Database


class Teachers:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, member: Member, name: str) -> None:
        await self._database.enrol(member)
        await self._database.run(f"REPLACE INTO teachers (member, name) VALUES ({MEMBER_ID}, ?)", *member, name)

    async def remove(self, member: Member) -> None:
        await self._database.run(f"DELETE FROM teachers WHERE member = {MEMBER_ID}", *member)
        await self._database.run(f"UPDATE members SET opened_test = NULL WHERE id = {MEMBER_ID}", *member)

    async def includes(self, member: Member) -> bool:
        return bool(await self._database.run(f"SELECT 1 FROM teachers WHERE member = {MEMBER_ID}", *member))

    async def names(self, platform: str, workspace: str) -> list[str]:
        sql = (
            "SELECT t.name FROM teachers t JOIN members ON id = member WHERE (platform, workspace) = (?, ?) ORDER BY 1"
        )
        return [name for (name,) in await self._database.run(sql, platform, workspace)]
