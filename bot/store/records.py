"""A member's rows, as they may download them. Quizzes are not among them, since those need grading."""

import json
from typing import Any

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.database import MEMBER_ID, Database

# Tests go without their keys and checks without their results: a student sees neither while a posted test is open.
_TEXT = "'title', json_extract({0}, '$.title'), 'text', json_extract({0}, '$.text')"
_RECORDS = {
    "settings": ("members", "id", "'name', name, 'time zone', time_zone, 'next reminder', remind_at"),
    "named a teacher as": ("teachers", "member", "'name', name"),
    "classes": ("students", "member", "'channel', channel"),
    "tests made": ("tests", "author", f"{_TEXT.format('content')}, 'at', created_at"),
    "waiting passages": ("orders", "member", f"{_TEXT.format('passage')}, 'at', created_at"),
    "tests brought for checking": ("checks, json_each(tests)", "member", f"{_TEXT.format('value')}, 'at', created_at"),
    "reported items": ("objections", "member", "'test', test, 'number', gap + 1, 'comment', comment"),
    "the agent's memory": ("exchanges", "member", "'you', words, 'reply', reply, 'at', created_at"),
    "waiting mentions": ("mentions", "member", "'text', text, 'file', file_name, 'at', created_at"),
    "LLM tokens": ("llm_usage", "member", "'day', day, 'tokens', tokens"),
}


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, member: Member) -> dict[str, list[dict[str, Any]]]:
        records = {}
        for name, (table, owner, fields) in _RECORDS.items():
            sql = f"SELECT json_object({fields}) FROM {table} WHERE {owner} = {MEMBER_ID}"
            records[name] = [json.loads(row) for (row,) in await self._database.run(sql, *member)]
        return records

    async def answer_times(self, member: Member) -> dict[tuple[str, int], str]:
        """By quiz and gap."""
        sql = f"SELECT quiz, gap, answered_at FROM quizzes JOIN answers ON quiz = id WHERE member = {MEMBER_ID}"
        return {(quiz, gap): moment for quiz, gap, moment in await self._database.run(sql, *member)}
