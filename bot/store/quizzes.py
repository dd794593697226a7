"""Stored quizzes and their answers. Every look-up is by member, so nobody reaches another's."""

import json
from collections.abc import Sequence
from functools import lru_cache

from clozebot.bot.classroom.assignments import Terms
from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.quiz import Quiz, Stage
from clozebot.bot.classroom.rulings import Ruling, regraded
from clozebot.bot.store.assignments import TERMS, terms_from
from clozebot.bot.store.conditions import IS_CLOSED, IS_COMPLETE, IS_HELD
from clozebot.bot.store.database import MEMBER_ID, Database, new_id
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.cloze import ClozeTest

_FIRST_ATTEMPT = "q.test = ? AND q.retry_of IS NULL"
_LAST_USED = "coalesce((SELECT max(answered_at) FROM answers WHERE quiz = q.id), q.started_at)"
_IS_FIRST_GO_AT_A_TEST = "(coalesce(is_test, 0) AND q.retry_of IS NULL)"
_TAKES_ANSWERS = f"iif({_IS_FIRST_GO_AT_A_TEST}, NOT {IS_CLOSED}, NOT {IS_HELD})"

_NEVER_ANSWERED = """(
    SELECT json_group_array(value) FROM quizzes first, json_each(first.asked)
    WHERE (first.test, first.member) = (q.test, q.member) AND first.retry_of IS NULL
    AND value NOT IN (SELECT gap FROM answers WHERE quiz = first.id))"""

# A class asks for the same test at every press.
_parsed = lru_cache(32)(ClozeTest.model_validate_json)


class Quizzes:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def start(self, member: Member, stored: StoredTest, orders: Sequence[Sequence[int]] | None = None) -> Quiz:
        """The member's first attempt at the test, which is begun if there is none."""
        await self._database.enrol(member)
        asked = json.dumps(list(range(len(stored.test.gaps))))
        sql = f"""INSERT OR IGNORE INTO quizzes (id, member, test, asked, option_orders, started_at)
                  VALUES (?, {MEMBER_ID}, ?, ?, ?, clock())"""
        await self._database.run(sql, new_id(), *member, stored.id, asked, orders and json.dumps(orders))
        return (await self._find(member, _FIRST_ATTEMPT, stored.id))[0]

    async def first_attempt(self, member: Member, test_id: str) -> Quiz | None:
        return next(iter(await self._find(member, _FIRST_ATTEMPT, test_id)), None)

    async def retry(self, member: Member, quiz: Quiz) -> Quiz:
        """The one retry of a finished quiz's misses, which is begun if there is none."""
        sql = """INSERT OR IGNORE INTO quizzes
                 (id, member, test, asked, retry_of, option_orders, is_private, started_at)
                 SELECT ?, member, test, ?, id, option_orders, is_private, clock() FROM quizzes WHERE id = ?"""
        await self._database.run(sql, new_id(), json.dumps(quiz.misses), quiz.id)
        return (await self._find(member, "q.retry_of = ?", quiz.id))[0]

    async def get(self, member: Member, quiz_id: str) -> Quiz | None:
        return next(iter(await self._find(member, "q.id = ?", quiz_id)), None)

    async def all(self, member: Member) -> list[Quiz]:
        return await self._find(member, "1 ORDER BY q.rowid")

    async def unfinished(self, member: Member) -> Quiz | None:
        """The quiz that the member used last, of those that they can go on with."""
        return await self.latest(member, f"NOT {IS_COMPLETE} AND {_TAKES_ANSWERS}")

    async def latest(self, member: Member, condition: str = "1") -> Quiz | None:
        found = await self._find(member, f"{condition} ORDER BY {_LAST_USED} DESC, q.rowid DESC LIMIT 1")
        return next(iter(found), None)

    async def latest_starter(self, member: Member) -> Quiz | None:
        return await self.latest(member, "t.starter IS NOT NULL")

    async def record(self, quiz: Quiz, gap: int, choice: int) -> None:
        """Commit an answer, unless the gap has one. `is_right` is by the test alone, since a ruling can be undone."""
        sql = """INSERT OR IGNORE INTO answers (quiz, gap, choice, is_right, category, answered_at)
                 SELECT id, ?2, ?3, ?4 AND NOT ?5, ?6, clock() FROM quizzes WHERE id = ?1"""
        item, is_by_ruling = quiz.test.gaps[gap], Ruling(gap, choice) in quiz.rulings
        await self._database.run(sql, quiz.id, gap, choice, item.accepts(choice), is_by_ruling, item.category)

    async def _find(self, member: Member, condition: str, *parameters: object) -> list[Quiz]:
        sql = f"""SELECT q.id, t.id, t.content, q.asked, q.retry_of IS NOT NULL, q.option_orders,
                         (SELECT json_group_array(json_array(gap, choice)) FROM answers WHERE quiz = q.id),
                         (SELECT json_group_array(json_array(gap, choice)) FROM rulings WHERE test = t.id),
                         {_NEVER_ANSWERED}, q.is_private OR t.author IS q.member, {IS_HELD}, {IS_CLOSED}, {TERMS}
                  FROM quizzes q JOIN tests t ON t.id = q.test LEFT JOIN assignments ON assignments.test = t.id
                  WHERE q.member = {MEMBER_ID} AND {condition}"""
        quizzes = []
        for row in await self._database.run(sql, *member, *parameters):
            quiz_id, test_id, content, asked, is_retry, orders, choices, ruled, *rest = row
            never_answered, is_private, is_held, is_closed, *columns = rest
            rulings, terms = tuple(Ruling(*ruling) for ruling in json.loads(ruled)), terms_from(*columns)
            quiz = Quiz(
                quiz_id,
                regraded(_parsed(content), rulings),
                tuple(json.loads(asked)),
                dict(json.loads(choices)),
                bool(is_retry),
                test_id,
                orders and json.loads(orders),
                terms,
                _stage(None if is_retry else terms, is_held=is_held, is_closed=is_closed),
                rulings,
                tuple(json.loads(never_answered)),
                is_private=terms is None or bool(is_private),
            )
            quizzes.append(quiz)
        return quizzes


def _stage(terms: Terms | None, *, is_held: bool, is_closed: bool) -> Stage:
    is_test = terms is not None and terms.is_test
    if is_test and not is_closed:
        return Stage.OPEN_TEST
    if is_held:
        return Stage.PAUSED
    return Stage.CLOSED_TEST if is_test else Stage.PRACTICE
