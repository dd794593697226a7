"""Each member's own settings."""

from datetime import datetime

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.database import MEMBER_ID, Database
from clozebot.bot.store.times import stamp


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def time_zone(self, member: Member) -> str | None:
        return await self._get(member, "time_zone")

    async def set_time_zone(self, member: Member, zone: str) -> None:
        await self._set(member, "time_zone = ?", zone)

    async def opened_test(self, member: Member) -> str | None:
        return await self._get(member, "opened_test")

    async def open_test(self, member: Member, test_id: str) -> None:
        await self._set(member, "opened_test = ?, opened_at = strftime('%Y-%m-%dT%H:%M:%fZ')", test_id)

    async def wants_reminders(self, member: Member) -> bool:
        return await self._get(member, "remind_at") is not None

    async def set_reminder(self, member: Member, moment: datetime | None) -> None:
        await self._set(member, "remind_at = ?", stamp(moment) if moment else None)

    async def take_reminders(self, platform: str) -> list[tuple[Member, datetime]]:
        """Those whose time has come, and that time. Each is moved on by whole days, so none is taken twice."""
        due = "platform = ? AND remind_at <= clock()"
        async with self._database.transaction() as run:
            sql = f"""SELECT workspace, user, remind_at FROM members
                      WHERE {due} AND (platform, workspace) NOT IN (SELECT platform, workspace FROM departures)"""
            rows = await run(sql, platform)
            days = "(CAST(julianday(clock()) - julianday(remind_at) AS INTEGER) + 1) || ' days'"
            sql = f"""UPDATE members SET remind_at = strftime('%Y-%m-%dT%H:%M:%fZ', remind_at, {days})
                      WHERE id = {MEMBER_ID}"""
            for workspace, user, _ in rows:
                await run(sql, platform, workspace, user)
        return [(Member(platform, workspace, user), datetime.fromisoformat(at)) for workspace, user, at in rows]

    async def everywhere(self, member: Member) -> list[Member]:
        """The same user in each workspace that has data of theirs."""
        sql = "SELECT platform, workspace, user FROM members WHERE (platform, user) = (?, ?)"
        return [Member(*row) for row in await self._database.run(sql, member.platform, member.user)]

    async def _get(self, member: Member, column: str) -> str | None:
        value: str | None = await self._database.value(f"SELECT {column} FROM members WHERE id = {MEMBER_ID}", *member)
        return value

    async def _set(self, member: Member, changes: str, value: str | None) -> None:
        await self._database.enrol(member)
        await self._database.run(f"UPDATE members SET {changes} WHERE id = {MEMBER_ID}", value, *member)
