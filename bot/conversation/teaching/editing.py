"""Changing one item of a test. Each change stores a new version, which Undo removes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from clozebot.bot.classroom.typed_text import one_line
from clozebot.bot.conversation.errands import Errands
from clozebot.bot.conversation.jobs import Cancelled
from clozebot.bot.conversation.refusals import found, not_yours
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import Field, FieldKind, Form, Screen, asking_for, cut, note, with_opening
from clozebot.bot.conversation.teaching import draft_screens
from clozebot.bot.conversation.teaching.desk import Desk, gap_in
from clozebot.bot.conversation.teaching.drafting import Drafting
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.store import Store
from clozebot.bot.store.tests import StoredTest
from clozebot.tools import Progress, drop_gap
from clozebot.tools.cloze import LETTERS, ClozeTest, Item
from clozebot.tools.errors import ClozebotError, InputError
from clozebot.tools.formats.limits import MAX_TITLE_CHARACTERS

_MAX_SUGGESTIONS = 10
_CANCELLED = "Cancelled. Nothing changed."


class Editing:
    def __init__(self, store: Store, tools: Toolbox, errands: Errands, desk: Desk, drafting: Drafting) -> None:
        self._tests, self._tools, self._errands = store.tests, tools, errands
        self._desk, self._drafting = desk, drafting

    async def command(self, request: Request, argument: str) -> Screen | None:
        """Nothing, "4", "4 glad" or "4 glad = sorry"."""
        if not argument.strip():
            return await self._drafting.draft(request, "")
        stored = await self._desk.find(request, "")
        number, _, rest = argument.strip().partition(" ")
        if not (number := number.strip("().:#")).isdecimal() or len(number) > 4:
            prefix = request.command_prefix
            raise InputError(f"Give the item's number, as in {prefix}edit 4, or {prefix}edit 4 glad = sorry.")
        gap = gap_in(stored, int(number) - 1)
        old, _, new = rest.partition("=")
        if not old.strip():
            return draft_screens.item(stored, gap)
        place = option_named(stored.test.gaps[gap], old)
        if new.strip():
            return await self._replace(request, stored, gap, place, new.strip())
        return await self.suggest(request, stored.id, gap, place)

    async def item(self, request: Request, test_id: str, gap: int) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        return draft_screens.item(stored, gap_in(stored, gap))

    async def suggest(self, request: Request, test_id: str, gap: int, place: int) -> Screen | None:
        stored = await self._desk.unchanged(request, test_id)
        _check_distractor(stored, gap, place)
        if (words := await self._tests.suggestions(stored.id, gap)) is None:
            if self._errands.is_running(request.member, stored.id):
                return None
            try:
                words = await self._errands.run(
                    request,
                    stored.id,
                    f"Finding other words for item {gap + 1}",
                    lambda progress: self._tools.suggest(stored.test, gap, level=stored.level, progress=progress),
                )
            except (Cancelled, ClozebotError) as error:
                return _setback(draft_screens.item(stored, gap), error)
            await self._tests.keep_suggestions(stored.id, gap, words := words[:_MAX_SUGGESTIONS])
        return draft_screens.suggestions(stored, gap, place, words)

    async def use(self, request: Request, test_id: str, gap: int, place: int, number: int) -> Screen | None:
        stored = await self._desk.unchanged(request, test_id)
        words = found(await self._tests.suggestions(stored.id, gap))
        return await self._replace(request, stored, gap, place, found(dict(enumerate(words)).get(number)))

    async def word_form(self, request: Request, test_id: str, gap: int, place: int | None) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        old = "" if place is None else _check_distractor(stored, gap, place).options[place]
        fields = [
            Field("old", "Option to replace (its letter or its word)", FieldKind.LINE, old),
            Field("new", "New word", FieldKind.LINE),
        ]
        form = Form(f"Change item {gap_in(stored, gap) + 1}", f"type:{stored.id}:{gap}", fields)
        reopen = form.action + f":{place}" * (place is not None)
        return asking_for(form, "Type a word to stand in place of a distractor.", reopen=reopen)

    async def type_word(self, request: Request, test_id: str, gap: int, values: Mapping[str, str]) -> Screen | None:
        stored = await self._desk.unchanged(request, test_id)
        if not (word := values.get("new", "").strip()):
            return with_opening(draft_screens.item(stored, gap_in(stored, gap)), note("Nothing changed."))
        place = option_named(stored.test.gaps[gap_in(stored, gap)], values.get("old", ""))
        return await self._replace(request, stored, gap, place, word)

    async def make_key(self, request: Request, test_id: str, gap: int, place: int) -> Screen:
        """For an imported test whose key is wrong. What was found about the old key does not hold for the new."""
        stored = await self._desk.unchanged(request, test_id)
        gaps, item = list(stored.test.gaps), _check_distractor(stored, gap, place)
        gaps[gap] = Item(options=item.options, answer=place, also_right=tuple(n for n in item.also_right if n != place))
        edited = await self._keep(request, stored, stored.test.model_copy(update={"gaps": tuple(gaps), "note": None}))
        return with_opening(draft_screens.item(edited, gap), note("The key is changed. The item is not rechecked."))

    async def drop(self, request: Request, test_id: str, gap: int) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        if len(stored.test.gaps) == 1:
            raise InputError("A test needs at least one gap. Add another first.")
        edited = await self._keep(request, stored, drop_gap(stored.test, gap_in(stored, gap)))
        return await self._draft_with(
            request, edited, f"“{stored.test.gaps[gap].key}” is no longer a gap.{_whose(stored)}"
        )

    async def gap_form(self, request: Request, test_id: str) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        field = Field("word", "Word or phrase of the passage to test", FieldKind.LINE)
        return asking_for(Form("Add a gap", f"add:{stored.id}", [field]), "Name the word that is to become a gap.")

    async def add(self, request: Request, test_id: str, word: str) -> Screen | None:
        stored = await self._desk.unchanged(request, test_id)
        if not word.strip():
            return await self._draft_with(request, stored, "Nothing changed.")
        try:
            edited = await self._rework(
                request,
                stored,
                "Adding a gap",
                lambda progress: self._tools.add_gap(stored.test, word.strip(), level=stored.level, progress=progress),
            )
        except (Cancelled, ClozebotError) as error:
            return _setback(await self._drafting.draft(request, stored.id), error)
        if edited is None:
            return None
        before = set(stored.test.key_spans)
        gap = next((gap for gap, span in enumerate(edited.test.key_spans) if span not in before), 0)
        return with_opening(draft_screens.item(edited, gap), note(f"This is the new gap.{_whose(stored)}"))

    async def title_form(self, request: Request, test_id: str) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        field = Field("title", "New title, which students see", FieldKind.LINE)
        return asking_for(Form("Rename the test", f"rename:{stored.id}", [field]), "Give the test a title.")

    async def rename(self, request: Request, test_id: str, title: str) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        if len(title := one_line(title)) > MAX_TITLE_CHARACTERS:
            raise InputError(f"A title has at most {MAX_TITLE_CHARACTERS} characters.")
        if not title:
            return await self._draft_with(request, stored, "Nothing changed.")
        edited = await self._keep(request, stored, stored.test.model_copy(update={"title": title}))
        return await self._draft_with(request, edited, f"It is renamed.{_whose(stored)}")

    async def undo(self, request: Request, test_id: str) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        if not (stored.edit_of and draft_screens.undo(stored)):
            raise not_yours()
        await self._tests.undo(stored.id)
        return with_opening(await self._drafting.draft(request, stored.edit_of), note("The last change is undone."))

    async def _replace(self, request: Request, stored: StoredTest, gap: int, place: int, word: str) -> Screen | None:
        old = _check_distractor(stored, gap, place).options[place]
        try:
            edited = await self._rework(
                request,
                stored,
                f"Checking item {gap + 1}",
                lambda progress: self._tools.replace(stored.test, gap, place, word, progress=progress),
            )
        except (Cancelled, ClozebotError) as error:
            return _setback(draft_screens.item(stored, gap), error)
        remark = f"“{cut(old, 60)}” is replaced, and the item is checked again.{_whose(stored)}"
        return edited and with_opening(draft_screens.item(edited, gap), note(remark))

    async def _rework(
        self, request: Request, stored: StoredTest, title: str, work: Callable[[Progress], ClozeTest]
    ) -> StoredTest | None:
        """None if an earlier press is still at it."""
        if self._errands.is_running(request.member, stored.id):
            return None
        return await self._keep(request, stored, await self._errands.run(request, stored.id, title, work))

    async def _keep(self, request: Request, stored: StoredTest, test: ClozeTest) -> StoredTest:
        await self._desk.unchanged(request, stored.id)  # another edit may have come while the models worked
        return await self._desk.find(request, (await self._tests.add_edit(request.member, stored, test)).id)

    async def _draft_with(self, request: Request, stored: StoredTest, remark: str) -> Screen:
        return with_opening(await self._drafting.draft(request, stored.id), note(remark))


def option_named(item: Item, name: str) -> int:
    """By its word, or else its letter. A capital alone is a letter even where "a" is an option. Raises InputError."""
    name, letters = name.strip(" .()\"'“”"), list(LETTERS[: len(item.options)])
    if name in letters:
        return letters.index(name)
    for names in (item.options, letters):
        if name.casefold() in (folded := [each.casefold() for each in names]):
            return folded.index(name.casefold())
    raise InputError(f"That item's options are {', '.join(item.options)}. Give one of them, or its letter.")


def _check_distractor(stored: StoredTest, gap: int, place: int) -> Item:
    item = stored.test.gaps[gap_in(stored, gap)]
    if place == item.key_place:
        raise InputError("That option is the key. Drop the gap, or swap another option.")
    if place not in item.distractor_places:
        raise not_yours()
    return item


def _whose(before: StoredTest) -> str:
    if before.terms:
        return " This is a new draft: the posted test is unchanged."
    return "" if before.is_mine else " This is now a draft of your own."


def _setback(screen: Screen, error: Exception) -> Screen:
    return replace(with_opening(screen, note(str(error) or _CANCELLED)), is_setback=True)
