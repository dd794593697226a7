"""Deleting a member's or a workspace's data, from the rows, the file and the verdicts."""

import asyncio
import json
from collections.abc import Collection, Sequence
from datetime import date

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.conditions import IS_POSTED
from clozebot.bot.store.database import ENROL, KEPT_DAYS, MEMBER_ID, Database
from clozebot.bot.store.verdicts import Verdicts

DEPARTURE_DAYS = 30


class Erasure:
    def __init__(self, database: Database, verdicts: Verdicts) -> None:
        self._database, self._verdicts = database, verdicts

    async def delete_members(self, members: Sequence[Member]) -> None:
        """Posted tests pass to nobody, or the class would lose its results. So do tokens, or budgets would reset."""
        for member in members:
            nobody = member._replace(user="")
            await self._delete_verdicts(member)
            async with self._database.transaction() as run:
                await run(ENROL, *nobody)
                sql = f"UPDATE tests AS t SET author = {MEMBER_ID} WHERE author = {MEMBER_ID} AND {IS_POSTED}"
                await run(sql, *nobody, *member)
                sql = f"""INSERT INTO llm_usage SELECT day, {MEMBER_ID}, tokens FROM llm_usage
                          WHERE member = {MEMBER_ID} ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens"""
                await run(sql, *nobody, *member)
                await run(f"DELETE FROM members WHERE id = {MEMBER_ID}", *member)
        await self._database.scrub()

    async def workspaces(self, platform: str) -> set[str]:
        rows = await self._database.run("SELECT DISTINCT workspace FROM members WHERE platform = ?", platform)
        return {workspace for (workspace,) in rows}

    async def mark_departed(self, platform: str, workspace: str) -> bool:
        """False if it is marked already."""
        sql = "INSERT OR IGNORE INTO departures VALUES (?, ?, clock()) RETURNING 1"
        return bool(await self._database.run(sql, platform, workspace))

    async def mark_present(self, platform: str, workspaces: Collection[str]) -> None:
        sql = "DELETE FROM departures WHERE platform = ? AND workspace IN (SELECT value FROM json_each(?))"
        await self._database.run(sql, platform, json.dumps(list(workspaces)))

    async def tidy(self) -> int:
        """Delete what has had its time. Returns how many workspaces went."""
        sql = "SELECT platform, workspace FROM departures WHERE julianday(clock()) - julianday(left_at) >= ?"
        departed = await self._database.run(sql, DEPARTURE_DAYS)
        here = "(platform, workspace) = (?, ?)"
        for workspace in departed:
            for (user,) in await self._database.run(f"SELECT user FROM members WHERE {here}", *workspace):
                await self._delete_verdicts(Member(workspace[0], workspace[1], user))
            async with self._database.transaction() as run:
                await run(f"DELETE FROM members WHERE {here}", *workspace)
                await run(f"DELETE FROM departures WHERE {here}", *workspace)
        await self.expire()
        if departed or self._database.may_hold_remnants:
            await self._database.scrub(whatever_the_size=True)
        return len(departed)

    async def expire(self) -> None:
        for table in KEPT_DAYS:
            await self._database.expire(table)
        await asyncio.to_thread(self._verdicts.expire, self._database.now().date())

    async def _delete_verdicts(self, member: Member) -> None:
        rows = await self._database.run(f"SELECT day FROM llm_usage WHERE member = {MEMBER_ID}", *member)
        await asyncio.to_thread(self._verdicts.delete, member, {date.fromisoformat(day) for (day,) in rows})
