"""A class's results, and regrading them."""

import asyncio
import re
from collections.abc import Awaitable

from clozebot.bot.classroom.results import Results
from clozebot.bot.classroom.rulings import VOID, Ruling, voided
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.refusals import not_yours
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import File, Screen, block, note, with_opening
from clozebot.bot.conversation.teaching import report_screens, spreadsheets
from clozebot.bot.conversation.teaching.chart import chart
from clozebot.bot.conversation.teaching.desk import Desk, gap_in
from clozebot.bot.conversation.teaching.editing import option_named
from clozebot.bot.store import Store
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.errors import InputError
from clozebot.tools.formats.plain_text import plural


class Reporting:
    def __init__(self, store: Store, desk: Desk) -> None:
        self._store, self._desk = store, desk

    def command(self, request: Request, part: str) -> Awaitable[Screen]:
        match part:
            case "students":
                return self.students(request, "", 0)
            case "items":
                return self.items(request, "", 0)
            case "chart":
                return self.chart(request)
            case "csv":
                return self.spreadsheets(request)
        return self.overview(request)

    async def overview(self, request: Request, test_id: str = "") -> Screen:
        stored, results = await self._results(request, test_id)
        objections = await self._store.objections.to_test(stored.id)
        return report_screens.overview(stored, results, objections, self._store.now())

    async def students(self, request: Request, test_id: str, page: int) -> Screen:
        return report_screens.students(*await self._results(request, test_id), page)

    async def items(self, request: Request, test_id: str, page: int) -> Screen:
        stored, results = await self._results(request, test_id)
        return report_screens.items(stored, results, await self._store.objections.to_test(stored.id), page)

    async def item(self, request: Request, test_id: str, gap: int, proposed: str = "") -> Screen:
        """`proposed` names an option whose Accept button is to be the main one."""
        stored, results = await self._results(request, test_id)
        item = stored.test.gaps[gap_in(stored, gap)]
        choice = option_named(item, proposed) if proposed.strip() else None
        objections = [each for each in await self._store.objections.to_test(stored.id) if each.gap == gap]
        if objections and stored.is_mine:
            await self._store.objections.mark_read(stored.id, gap)
        rulings = await self._store.assignments.rulings(stored.id)
        return report_screens.item(stored, results, gap, rulings, objections, choice)

    async def regrade_command(self, request: Request, argument: str) -> Screen:
        """Such as "7" or "7 B". It only opens the item, where a press regrades."""
        if not argument.strip():
            return await self.items(request, "", 0)
        if not (parts := re.fullmatch(r"\W*([0-9]{1,4})\W*(.*)", argument.strip())):
            raise InputError(f"Give the item's number, as in {request.command_prefix}regrade 7.")
        return await self.item(request, "", int(parts[1]) - 1, parts[2])

    async def rule(self, request: Request, test_id: str, gap: int, choice: int | None, *, holds: bool) -> Screen:
        """A `choice` of None voids the item."""
        stored, before = await self._results(request, test_id)
        item = stored.test.gaps[gap_in(stored, gap)]
        if choice is not None and choice not in item.distractor_places:
            raise not_yours()
        if choice is None and holds and before.counted == [gap]:
            raise InputError("That is the last item that counts, so it cannot be voided.")
        await self._store.assignments.rule(stored.id, Ruling(gap, VOID if choice is None else choice), holds=holds)
        _, after = await self._results(request, stored.id)
        changed = sum(bool(sheet.choices) and before.score(sheet) != after.score(sheet) for sheet in before.sheets)
        remark = f"Regraded: {plural(changed, 'score')} changed. Students' stats and reviews follow."
        return with_opening(await self.item(request, stored.id, gap), note(remark))

    async def chart(self, request: Request, test_id: str = "") -> Screen:
        stored, results = await self._results(request, test_id)
        if not any(sheet.choices for sheet in results.sheets):
            raise InputError(report_screens.left_out(results) or "There are no answers to draw yet.")
        image = await asyncio.to_thread(chart, results, name_of(stored.test))
        return _with_files(
            stored, results, "The chart names no student, but it shows the keys.", [File("report.png", image)]
        )

    async def spreadsheets(self, request: Request, test_id: str = "") -> Screen:
        stored, results = await self._results(request, test_id)
        due = stored.terms and stored.terms.due
        files = [
            File("students.csv", spreadsheets.students(results, due)),
            File("items.csv", spreadsheets.items(results)),
        ]
        return _with_files(stored, results, "One sheet has a row for each student, and the other for each item.", files)

    async def _results(self, request: Request, test_id: str) -> tuple[StoredTest, Results]:
        stored = await self._desk.posted(request, test_id)
        sheets = await self._store.students.sheets(request.member, stored.id)
        void = voided(await self._store.assignments.rulings(stored.id))
        return stored, Results(stored.test, sheets, void, await self._store.students.has_private_attempts(stored.id))


def _with_files(stored: StoredTest, results: Results, words: str, files: list[File]) -> Screen:
    words = f"{words} {report_screens.left_out(results)}".strip()
    return Screen([report_screens.title(stored), block(words)], [[report_screens.back(stored)]], files=files)
