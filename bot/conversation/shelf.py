"""Listing, searching and opening tests."""

import asyncio
from collections.abc import Sequence

from clozebot.bot.classroom.dates import due_in_words
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.refusals import found
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.conversation.screens import Button, Screen, block, button, cut, heading, in_rows, note, page_buttons
from clozebot.bot.conversation.teaching.drafting import Drafting
from clozebot.bot.store import Store
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.formats.plain_text import describe, plural

_TESTS_PER_PAGE = 5
_FOUND_TESTS = 20
_SUMMARY_CHARACTERS = 800


class Shelf:
    def __init__(self, store: Store, roles: Roles, drafting: Drafting) -> None:
        self._store, self._roles, self._drafting = store, roles, drafting

    async def list(self, request: Request, page: int = 0) -> Screen:
        """The member's own tests, and those posted in the workspace."""
        return await self._page(request, "Tests", "tests", page, with_shared=False)

    async def library(self, request: Request, page: int = 0) -> Screen:
        await self._roles.require_teacher(request)
        return await self._page(request, "Library", "library", page, with_shared=True)

    async def search(self, request: Request, words: str) -> Screen:
        """The library's tests that hold all the words, in their title, passage, options or level."""
        if not words.strip():
            return await self.library(request)
        await self._roles.require_teacher(request)
        tests = await self._store.tests.newest(request.member, with_shared=True)
        matches = await asyncio.to_thread(_matching, tests, words)
        if not matches:
            return Screen([block("No test in the library has all those words.")], [[button("Library", "library")]])
        screen = await self._listing(request, f"Library: {cut(words, 60)}", matches[:_FOUND_TESTS], 0, [])
        more = f"These are the first {_FOUND_TESTS} of {len(matches)}. Add a word to narrow them down."
        return Screen([*screen.blocks, *[note(more)] * (len(matches) > _FOUND_TESTS)], screen.rows)

    async def open(self, request: Request, test_id: str) -> Screen:
        """A teacher of a class sees the keys. Anyone else is going to take the test, and does not."""
        if not request.is_personal and await self._roles.is_teacher(request):
            return await self._drafting.draft(request, test_id)
        stored = found(await self._store.tests.get(request.member, test_id))
        if stored.terms:
            summary = f"{plural(len(stored.test.gaps), 'question')}. {stored.terms.in_words(self._store.now())}"
        else:
            gaps = tuple(item.model_copy(update={"doubts": ()}) for item in stored.test.gaps)
            summary = cut(describe(stored.test.model_copy(update={"gaps": gaps})), _SUMMARY_CHARACTERS)
        key = [button("See the key", "draft", stored.id, 0)] * request.is_personal
        start = button("Start", "start", stored.id, primary=True)
        return Screen([heading(name_of(stored.test)), block(summary)], [[start, *key]])

    async def _page(self, request: Request, title: str, verb: str, page: int, *, with_shared: bool) -> Screen:
        first = page * _TESTS_PER_PAGE
        listed = await self._store.tests.newest(
            request.member, with_shared=with_shared, limit=_TESTS_PER_PAGE + 1, offset=first
        )
        if not listed:
            return Screen([block("There are no tests here yet.")], [[button("Make a test", "make", primary=True)]])
        paging = page_buttons(page, page + 1 + (len(listed) > _TESTS_PER_PAGE), verb)
        return await self._listing(request, title, listed[:_TESTS_PER_PAGE], first, paging)

    async def _listing(
        self, request: Request, title: str, tests: Sequence[StoredTest], first: int, paging: Sequence[Button]
    ) -> Screen:
        finished, numbered = await self._store.progress.finished_tests(request.member), [*enumerate(tests, first + 1)]
        lines = [f"{n}. {self._line(stored, is_done=stored.id in finished)}" for n, stored in numbered]
        opens = [button(f"Open {n}", "open", stored.id) for n, stored in numbered]
        return Screen([heading(title), block("\n".join(lines))], [*in_rows(opens), paging])

    def _line(self, stored: StoredTest, *, is_done: bool) -> str:
        facts = [plural(len(stored.test.gaps), "gap"), stored.level]
        if (terms := stored.terms) and terms.is_closed(self._store.now()):
            facts.append("closed test")
        elif terms:
            facts += ["test" if terms.is_test else "posted", f"due {due_in_words(terms.due)}" if terms.due else ""]
        elif stored.is_shared:
            facts.append("shared")
        facts.append("done" * (is_done and not stored.is_mine))
        return f"{name_of(stored.test)} ({', '.join(filter(None, facts))})"


def _matching(tests: list[StoredTest], words: str) -> list[StoredTest]:
    """Those with the words in their title come first."""
    wanted = words.casefold().replace(",", " ").split()

    def has_all(*texts: str) -> bool:
        text = " ".join(texts).casefold()
        return all(word in text for word in wanted)

    matches = [
        stored
        for stored in tests
        if has_all(
            stored.test.title,
            stored.test.passage,
            stored.level or "",
            *(option for item in stored.test.gaps for option in item.options),
        )
    ]
    return sorted(matches, key=lambda stored: not has_all(stored.test.title))
