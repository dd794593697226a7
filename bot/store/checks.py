"""Stored tests that wait to be judged or solved, and their results, so that none has to be pasted twice."""

from typing import NamedTuple

from pydantic import TypeAdapter

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.database import MEMBER_ID, Database, new_id
from clozebot.tools.cloze import ClozeTest

_KEPT_CHECKS = 20
_TESTS = TypeAdapter(list[ClozeTest])


class Check(NamedTuple):
    id: str
    tests: list[ClozeTest]
    result: list[ClozeTest] | None = None
    """The same tests as the latest tool left them."""


class Checks:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, member: Member, tests: list[ClozeTest]) -> Check:
        await self._database.make_room("checks", member, rows=_KEPT_CHECKS)
        check = Check(new_id(), tests)
        sql = f"INSERT INTO checks (id, member, tests) VALUES (?, {MEMBER_ID}, ?)"
        await self._database.run(sql, check.id, *member, _TESTS.dump_json(tests).decode())
        return check

    async def finish(self, check: Check, result: list[ClozeTest]) -> Check:
        sql = "UPDATE checks SET result = ? WHERE id = ?"
        await self._database.run(sql, _TESTS.dump_json(result).decode(), check.id)
        return check._replace(result=result)

    async def get(self, member: Member, check_id: str) -> Check | None:
        sql = f"SELECT tests, result FROM checks WHERE member = {MEMBER_ID} AND id = ?"
        for tests, result in await self._database.run(sql, *member, check_id):
            return Check(check_id, _TESTS.validate_json(tests), result and _TESTS.validate_json(result))
        return None

    async def newest_id(self, member: Member) -> str | None:
        sql = f"SELECT id FROM checks WHERE member = {MEMBER_ID} ORDER BY rowid DESC LIMIT 1"
        return next((check_id for (check_id,) in await self._database.run(sql, *member)), None)
