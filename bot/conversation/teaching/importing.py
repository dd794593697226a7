"""Taking a teacher's own test into the library."""

from dataclasses import replace

from clozebot.bot.classroom.typed_text import printable
from clozebot.bot.conversation import checking_screens
from clozebot.bot.conversation.checking import Checking
from clozebot.bot.conversation.requests import Request, Upload
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.conversation.screens import Screen, note, with_opening
from clozebot.bot.conversation.teaching.drafting import Drafting
from clozebot.bot.store import Store
from clozebot.bot.store.checks import Check
from clozebot.bot.store.database import derived_id
from clozebot.tools.cloze import ClozeTest, Item
from clozebot.tools.errors import InputError
from clozebot.tools.formats.findings import findings

# So that a question with five options fits on one screen.
_OPTION_CHARACTERS = 60
_NO_KEY = "It has no key. Add one, such as “Answers: 1. B 2. A”, or press “Solve it” and import my answers."
_SOLVERS_KEY = "The test had no key, so this one is the solver's."


class Importing:
    def __init__(self, store: Store, roles: Roles, checking: Checking, drafting: Drafting) -> None:
        self._tests, self._roles, self._checking, self._drafting = store.tests, roles, checking, drafting

    async def command(self, request: Request, text: str, upload: Upload | None) -> Screen:
        if upload or text.strip():
            return await self.submit(request, text, upload)
        await self._roles.require_teacher(request)
        return checking_screens.test_form("import")

    async def submit(self, request: Request, text: str, upload: Upload | None) -> Screen:
        await self._roles.require_teacher(request)
        return await self._import(request, await self._checking.keep(request, text, upload))

    async def from_check(self, request: Request, check_id: str) -> Screen:
        await self._roles.require_teacher(request)
        return await self._import(request, await self._checking.get(request, check_id))

    async def _import(self, request: Request, check: Check) -> Screen:
        tests = check.result or check.tests
        if any(item.answer is None and item.choice is None for test in tests for item in test.gaps):
            return replace(checking_screens.offer(check, _NO_KEY), is_setback=True)
        test = _as_one_test(check.tests, tests)
        # The id follows the content, so that a second press finds the first one's test.
        test_id = derived_id(check.id, test.model_dump_json())
        await self._tests.add(test_id, request.member, test)
        return with_opening(await self._drafting.draft(request, test_id), note("Your test is imported."))


def _as_one_test(given: list[ClozeTest], checked: list[ClozeTest]) -> ClozeTest:
    """Separate questions or passages follow one another, numbered from 1."""
    originals = [item for test in given for item in test.gaps]
    items = [item for test in checked for item in test.gaps]
    if any(len(option) > _OPTION_CHARACTERS for item in items for option in item.options):
        raise InputError(f"In chat an option can have at most {_OPTION_CHARACTERS} characters.")
    for number, item in enumerate(originals, 1):
        # A student who chose the right word under its other letter would be marked wrong.
        if len(set(map(printable, item.options))) < len(item.options):
            raise InputError(f"Item {number} has one option twice ({', '.join(item.options)}). Change one of them.")
    doubts = [finding.doubts for finding in findings(checked)]
    return ClozeTest(
        id=given[0].id,
        title=printable(given[0].title),
        text="\n\n".join("\n".join(map(printable, test.text.split("\n"))) for test in given),
        gaps=tuple(map(_item, originals, items, doubts, strict=True)),
    )


def _item(given: Item, checked: Item, doubts: list[str]) -> Item:
    """A judge's second right answer becomes a doubt. Only the teacher decides what is marked right."""
    return Item(
        options=tuple(map(printable, given.options)),
        answer=checked.key_place,
        also_right=given.also_right,
        category=checked.category,
        clue=checked.clue,
        second_clue=checked.second_clue,
        confidence=given.confidence,
        doubts=(*given.doubts, *doubts, *[_SOLVERS_KEY] * (given.answer is None)),
    )
