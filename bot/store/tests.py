"""Stored tests. A row never changes its content: an edit is a new row that names the one before it."""

import hashlib
import json
from typing import NamedTuple

from clozebot.bot.classroom.assignments import Terms
from clozebot.bot.classroom.people import Member
from clozebot.bot.store.assignments import TERMS, terms_from
from clozebot.bot.store.conditions import IS_CLOSED, IS_COMPLETE, IS_POSTED, IS_REPLACED, OPEN_TESTS
from clozebot.bot.store.database import MEMBER_ID, Database, new_id
from clozebot.bot.store.digests import passage_digest
from clozebot.tools.cloze import ClozeTest

_IN_WORKSPACE = "tests t JOIN members m ON m.id = t.author AND (m.platform, m.workspace) = (?1, ?2)"


class StoredTest(NamedTuple):
    """As one member finds it."""

    id: str
    test: ClozeTest
    level: str | None = None
    is_mine: bool = False
    is_shared: bool = False
    """With the workspace's teachers."""
    edit_of: str | None = None
    terms: Terms | None = None
    """None unless it is posted."""


class Tests:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, test_id: str, author: Member, test: ClozeTest, level: str | None = None) -> StoredTest:
        return await self._insert(author, StoredTest(test_id, test, level, is_mine=True))

    async def add_copy(self, test_id: str, author: Member, original: StoredTest) -> StoredTest:
        return await self._insert(author, StoredTest(test_id, original.test, original.level, is_mine=True), original.id)

    async def add_edit(self, author: Member, before: StoredTest, test: ClozeTest) -> StoredTest:
        """It takes the place of `before` in lists, unless that is posted or someone else's."""
        is_shared = before.is_shared and before.is_mine
        edit = StoredTest(new_id(), test, before.level, True, is_shared, before.id)
        return await self._insert(author, edit, before.id)

    async def _insert(self, author: Member, stored: StoredTest, source: str | None = None) -> StoredTest:
        """What comes from a posted passage keeps its digest: with one key changed, it still shows all the others."""
        await self._database.enrol(author)
        content = stored.test.model_dump_json()
        sql = f"SELECT digest FROM tests t WHERE digest = (SELECT digest FROM tests WHERE id = ?) AND {IS_POSTED}"
        digest = await self._database.value(sql, source) or passage_digest(content)
        sql = f"""INSERT OR IGNORE INTO tests (id, author, content, digest, level, is_shared, edit_of)
                  VALUES (?, {MEMBER_ID}, ?, ?, ?, ?, (SELECT id FROM tests WHERE id = ?))"""
        details = stored.level, stored.is_shared, stored.edit_of
        await self._database.run(sql, stored.id, *author, content, digest, *details)
        return stored

    async def add_starter(self, test: ClozeTest, level: str) -> StoredTest:
        """Its id follows its content, so a later library cannot change a test that someone has begun."""
        content = test.model_dump_json()
        test_id = hashlib.sha256(content.encode()).hexdigest()[:16]
        sql = "INSERT OR IGNORE INTO tests (id, starter, content, digest, level) VALUES (?, ?, ?, ?, ?)"
        await self._database.run(sql, test_id, test.id, content, passage_digest(content), level)
        return StoredTest(test_id, test, level)

    async def get(self, member: Member, test_id: str, *, with_shared: bool = False) -> StoredTest | None:
        """The test, if it is this member's own or has been posted in their workspace. Only teachers get shared ones."""
        return next(iter(await self._visible(member, with_shared, "t.id = ?", test_id)), None)

    async def latest_version(self, test_id: str) -> str:
        sql = f"""WITH RECURSIVE versions (id, age) AS (
                      SELECT ?, 0 UNION ALL SELECT later.id, later.rowid FROM versions JOIN tests t USING (id)
                      JOIN tests later ON later.edit_of = t.id AND later.author = t.author WHERE NOT {IS_POSTED})
                  SELECT id FROM versions ORDER BY age DESC"""
        return str(await self._database.value(sql, test_id))

    async def newest(
        self, member: Member, *, with_shared: bool = False, limit: int = -1, offset: int = 0
    ) -> list[StoredTest]:
        """By when they were made, or last posted."""
        moment = "coalesce((SELECT max(posted_at) FROM posts WHERE test = t.id), t.created_at)"
        condition = f"NOT {IS_REPLACED} ORDER BY {moment} DESC, t.rowid DESC LIMIT ? OFFSET ?"
        return await self._visible(member, with_shared, condition, limit, offset)

    async def share(self, test_id: str, *, is_shared: bool) -> None:
        await self._database.run(f"UPDATE tests SET is_shared = ?2 WHERE id IN ({_VERSIONS})", test_id, is_shared)

    async def undo(self, test_id: str) -> None:
        await self._database.run(f"DELETE FROM tests AS t WHERE id = ? AND NOT {IS_POSTED}", test_id)

    async def delete(self, test_id: str) -> None:
        """With its results, and the drafts that led to it."""
        await self._database.run(f"DELETE FROM tests WHERE id IN ({_VERSIONS})", test_id)
        await self._database.scrub()

    async def suggestions(self, test_id: str, gap: int) -> list[str] | None:
        words = await self._database.value("SELECT words FROM suggestions WHERE (test, gap) = (?, ?)", test_id, gap)
        return None if words is None else list(json.loads(words))

    async def keep_suggestions(self, test_id: str, gap: int, words: list[str]) -> None:
        sql = "INSERT OR IGNORE INTO suggestions SELECT id, ?, ? FROM tests WHERE id = ?"
        await self._database.run(sql, gap, json.dumps(words), test_id)

    async def left_to_finish(self, member: Member) -> list[tuple[str, StoredTest]]:
        """Others' posted tests whose keys this user may not have yet, with their workspaces, wherever they study."""
        sql = f"""SELECT author.workspace, t.id, content, {TERMS}
                  FROM assignments JOIN tests t ON t.id = test JOIN members author ON author.id = t.author
                  LEFT JOIN members me ON (me.platform, me.workspace, me.user) = (?1, author.workspace, ?3)
                  WHERE author.platform = ?1 AND author.user != ?3 AND (author.workspace = ?2 OR me.id IS NOT NULL)
                  AND NOT EXISTS (SELECT 1 FROM teachers WHERE member = me.id) AND NOT {IS_CLOSED}
                  AND (is_test OR NOT EXISTS (
                      SELECT 1 FROM quizzes q WHERE q.test = t.id AND q.member = me.id AND q.retry_of IS NULL
                      AND {IS_COMPLETE}))"""
        return [
            (workspace, StoredTest(test_id, ClozeTest.model_validate_json(content), terms=terms_from(*terms)))
            for workspace, test_id, content, *terms in await self._database.run(sql, *member)
        ]

    async def open_twins(self, member: Member, test_id: str) -> list[bool]:
        """For each other open test on the same passage, whether the member has begun it."""
        sql = f"""SELECT EXISTS (SELECT 1 FROM quizzes q JOIN members me ON me.id = q.member
                                 WHERE q.test = t.id AND me.user = ?3)
                  FROM {_IN_WORKSPACE} JOIN {OPEN_TESTS} ON test = t.id
                  WHERE t.id != ?4 AND t.digest = (SELECT digest FROM tests WHERE id = ?4)"""
        return [bool(has_begun) for (has_begun,) in await self._database.run(sql, *member, test_id)]

    async def has_shown_keys(self, member: Member, test_id: str) -> bool:
        """Whether a class in the workspace has had feedback on this passage."""
        sql = f"""SELECT 1 FROM {_IN_WORKSPACE} JOIN quizzes q ON q.test = t.id AND q.member != t.author
                  WHERE t.digest = (SELECT digest FROM tests WHERE id = ?3) AND t.id NOT IN {OPEN_TESTS} LIMIT 1"""
        return bool(await self._database.value(sql, *member[:2], test_id))

    async def _visible(self, member: Member, shared: bool, condition: str, *parameters: object) -> list[StoredTest]:
        sql = f"""SELECT t.id, content, level, m.user = ?3, is_shared, edit_of, {TERMS}
                  FROM {_IN_WORKSPACE} LEFT JOIN assignments ON test = t.id
                  WHERE (m.user = ?3 OR test IS NOT NULL OR is_shared AND ?4) AND {condition}"""
        rows = await self._database.run(sql, *member, shared, *parameters)
        return [
            StoredTest(
                test_id,
                ClozeTest.model_validate_json(content),
                level,
                bool(is_mine),
                bool(is_shared),
                edit_of,
                terms_from(*terms),
            )
            for test_id, content, level, is_mine, is_shared, edit_of, *terms in rows
        ]


# The test ?1, and the drafts whose place it took.
_VERSIONS = f"""WITH RECURSIVE versions (id) AS (
                    SELECT ?1 UNION SELECT t.id FROM versions JOIN tests later USING (id)
                    JOIN tests t ON t.id = later.edit_of AND t.author = later.author WHERE NOT {IS_POSTED})
                SELECT id FROM versions"""
