"""Showing a test to a teacher, and what they do with it as a whole: copy, share and delete."""

import asyncio

from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.refusals import not_yours
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import Button, Screen, block, button, heading, note, with_opening
from clozebot.bot.conversation.teaching import draft_screens
from clozebot.bot.conversation.teaching.assigning import Assigning
from clozebot.bot.conversation.teaching.desk import Desk
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.store import Store
from clozebot.bot.store.database import derived_id, new_id
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.errors import InputError
from clozebot.tools.formats.plain_text import plural
from clozebot.tools.generate.wishes import LEVELS

_HARD_WORDS_IN_DRAFT, _HARD_WORDS_ALONE = 500, 2_400


class Drafting:
    def __init__(self, store: Store, tools: Toolbox, desk: Desk, assigning: Assigning) -> None:
        self._store, self._tools, self._desk, self._assigning = store, tools, desk, assigning

    async def draft(self, request: Request, test_id: str, page: int = 0, terms: str = "0") -> Screen:
        """`terms` are those on which the Post button will post it."""
        stored = await self._desk.find(request, test_id)
        hard = []
        if stored.level:
            words = await asyncio.to_thread(self._tools.hard_words, stored.test.passage, stored.level)
            hard.append(draft_screens.hard_words(words, stored.level, _HARD_WORDS_IN_DRAFT))
        posting: list[Button] = []
        if not request.is_personal:
            posting += [button("Report", "report", stored.id, primary=True)] if stored.terms else []
            posting.append(await self._assigning.post_button(request, stored, terms))
            posting.append(button("Due time or test", "due", stored.id))
        checks = [button("Try it myself", "start", stored.id), button("Judge the items", "judge-draft", stored.id)]
        changes = [button("Add a gap", "add", stored.id), *draft_screens.undo(stored)]
        others = [button("Export", "export", stored.id), button("Copy", "copy", stored.id, new_id())]
        rows = [[*posting, *checks], [*changes, *others, button("More", "more", stored.id)]]
        status = stored.terms.in_words(self._store.now()) if stored.terms else ""
        return draft_screens.draft(stored, page, terms, status, hard, rows)

    async def more(self, request: Request, test_id: str, remark: str = "") -> Screen:
        stored = await self._desk.find(request, test_id)
        buttons = [button("Hard words", "hard", stored.id), button("Another level", "again", stored.id)]
        buttons.append(button("Rename", "rename", stored.id))
        if stored.is_mine and not (stored.terms or request.is_personal):
            label = "Stop sharing" if stored.is_shared else "Share with teachers"
            buttons.append(button(label, "share", stored.id, int(not stored.is_shared)))
        buttons.append(button("Delete", "delete", stored.id))
        library = f"Teachers here find it with {request.command_prefix}library, and can copy it."
        where = library if stored.is_shared or stored.terms else "Only you can open it."
        blocks = [heading(name_of(stored.test)), block(f"{remark} {where}".strip())]
        return Screen(blocks, [buttons, [draft_screens.back(stored)]])

    async def hard_words(self, request: Request, test_id: str, level: str = "") -> Screen:
        stored = await self._desk.find(request, test_id)
        level = level or stored.level or "B1"
        words = await asyncio.to_thread(self._tools.hard_words, stored.test.passage, level)
        return Screen(
            [heading(name_of(stored.test)), draft_screens.hard_words(words, level, _HARD_WORDS_ALONE)],
            [
                [button(f"Above {other}", "hard", stored.id, other) for other in LEVELS[:-1] if other != level],
                [draft_screens.back(stored)],
            ],
        )

    async def copy(self, request: Request, test_id: str, drawing: str = "") -> Screen:
        """Each `drawing` of the button makes one copy, however often it is pressed."""
        stored = await self._desk.find(request, test_id)
        copy_id = derived_id(stored.id, request.member.user, drawing)
        await self._store.tests.add_copy(copy_id, request.member, stored)
        copy = await self._desk.find(request, copy_id)
        remark = "This is your own copy." + " It has no results." * (copy.terms is None)
        return with_opening(await self.draft(request, copy.id), note(remark))

    async def share(self, request: Request, test_id: str, *, is_shared: bool) -> Screen:
        if not (stored := await self._desk.find(request, test_id)).is_mine:
            raise not_yours()
        await self._store.tests.share(stored.id, is_shared=is_shared)
        return await self.more(request, stored.id, "It is shared." if is_shared else "")

    async def confirm_deletion(self, request: Request, test_id: str) -> Screen:
        stored = await self._deletable(request, test_id)
        begun = sum(bool(sheet.choices) for sheet in await self._store.students.sheets(request.member, stored.id))
        words = f"The answers of {plural(begun, 'student')} go with it. " * bool(begun)
        if await self._store.students.has_private_attempts(stored.id):
            words += "Students lose their private attempts at it. "
        words += "It cannot be undone."
        buttons = [button("Yes, delete it", "delete", stored.id, "yes"), draft_screens.back(stored)]
        return Screen([heading(f"Delete “{name_of(stored.test)}”?"), block(words)], [buttons])

    async def delete(self, request: Request, test_id: str) -> Screen:
        stored = await self._deletable(request, test_id)
        await self._store.tests.delete(stored.id)
        return Screen([block(f"“{name_of(stored.test)}” is deleted.")], [[button("Tests", "tests")]])

    async def _deletable(self, request: Request, test_id: str) -> StoredTest:
        stored = await self._desk.unchanged(request, test_id)
        if not (stored.is_mine or await request.is_admin()):
            raise InputError("Only its author or an admin can delete a test.")
        return stored
