"""The screens of a class's results. Letters are those of the teacher's draft, and always stand beside their words."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from statistics import fmean

from clozebot.bot.classroom.assignments import Terms
from clozebot.bot.classroom.results import MIN_TO_COMPARE, ItemStatistics, Results, Sheet
from clozebot.bot.classroom.rulings import Ruling
from clozebot.bot.conversation.passage_view import PassageView, name_of
from clozebot.bot.conversation.screens import (
    Block,
    Button,
    Kind,
    Screen,
    as_lines,
    block,
    button,
    cut,
    heading,
    in_rows,
    note,
    page_among,
    page_buttons,
    page_of,
    strong,
)
from clozebot.bot.conversation.teaching.draft_screens import lettered
from clozebot.bot.store.objections import Objection
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.formats.plain_text import listed, plural

_PAGE_CHARACTERS = 2_400
_NAMES_CHARACTERS = 450
_ITEMS_PER_PAGE = 8
_RETAUGHT_ITEMS, _RETEACH_BELOW = 3, 0.7
_SHOWN_OBJECTIONS = 3
_NUMBERS_CHARACTERS = 300
_PRIVATE_ATTEMPTS = (
    "Attempts begun before I had reports were promised to be private. They are left out, so I cannot say who has not "
    "begun. For a full report, post a copy."
)


def title(stored: StoredTest, part: str = "Report") -> Block:
    return heading(f"{part}: {name_of(stored.test)}")


def back(stored: StoredTest) -> Button:
    return button("Back to the report", "report", stored.id)


def left_out(results: Results) -> str:
    return _PRIVATE_ATTEMPTS * results.has_private_attempts


def overview(stored: StoredTest, results: Results, objections: Sequence[Objection], now: datetime) -> Screen:
    terms = stored.terms or Terms()
    blocks = [title(stored), note(terms.in_words(now)), block(_attendance(results))]
    if (types := results.types(results.sheets)) and any(item.category for item in stored.test.gaps):
        blocks.append(block(strong("By type"), *(f"\n{label}: {tally}" for label, tally in types.items())))
    answered = [each for each in results.items if each.gap in results.counted and each.tally.answered]
    hardest = sorted((each for each in answered if each.tally.share < _RETEACH_BELOW), key=lambda e: e.tally.share)
    if hardest := hardest[:_RETAUGHT_ITEMS]:
        blocks.append(block(strong("To reteach"), *(f"\n{_item_line(results, each)}" for each in hardest)))
    suspect = [each.gap for each in answered if each.is_suspect]
    reported = [*dict.fromkeys(objection.gap for objection in objections)]
    if suspect:
        blocks.append(block(f"Strong students missed {_numbers(suspect)}. Check the key.", kind=Kind.WRONG))
    if reported:
        blocks.append(block(f"Students have reported {_numbers(reported)}.", kind=Kind.WRONG))
    blocks.append(note("Only you can see this. First answers count. I know only students who have begun a test here."))
    worth_a_look = [*dict.fromkeys([*reported, *suspect, *(each.gap for each in hardest)])][:5]
    others = [button("Close it now", "close", stored.id)] if terms.is_open_test(now) else []
    lists = [button("Students", "scores", stored.id, 0), button("Items", "items", stored.id, 0)]
    return Screen(
        blocks,
        [
            [*lists, button("Chart", "chart", stored.id), button("CSV", "csv", stored.id)],
            _item_buttons(stored, sorted(worth_a_look)),
            [*others, button("Open the test", "draft", stored.id, 0), button("Other tests", "tests")],
        ],
    )


def students(stored: StoredTest, results: Results, page: int) -> Screen:
    """By name, never by score."""
    due = stored.terms and stored.terms.due
    has_types = len({stored.test.gaps[gap].category for gap in results.counted}) > 1
    lines = [[_student_line(results, sheet, due, with_types=has_types)] for sheet in results.sheets]
    if remark := _who_is_missing(results):
        lines.append([block(remark)])
    shown, page, pages = page_of(lines, page, _PAGE_CHARACTERS)
    blocks = [title(stored, "Students"), as_lines(shown), note(f"Only you can see this. Page {page + 1} of {pages}.")]
    return Screen(blocks, [[*page_buttons(page, pages, "scores", stored.id), back(stored)]])


def items(stored: StoredTest, results: Results, objections: Sequence[Objection], page: int) -> Screen:
    shown, page, pages = page_among(results.items, page, _ITEMS_PER_PAGE)
    blocks = [title(stored, "Items")]
    for each in shown:
        remarks = [_discrimination(results, each), "Strong students missed it." * each.is_suspect]
        remarks.append("Reported." * any(objection.gap == each.gap for objection in objections))
        blocks.append(block("\n".join(filter(None, [_item_line(results, each), " ".join(filter(None, remarks))]))))
    blocks.append(note(f"{_about_discrimination(results)} Page {page + 1} of {pages}."))
    paging = [*page_buttons(page, pages, "items", stored.id), back(stored)]
    return Screen(blocks, [*in_rows(_item_buttons(stored, (each.gap for each in shown))), paging])


def item(
    stored: StoredTest,
    results: Results,
    gap: int,
    rulings: Sequence[Ruling],
    objections: Sequence[Objection],
    proposed: int | None,
) -> Screen:
    one, numbers, view = stored.test.gaps[gap], results.items[gap], PassageView(stored.test, (), number_keys=True)
    lines = []
    for choice in range(len(one.options)):
        remark = " (chosen by stronger students than the key)" * (choice in numbers.misleading)
        remark += " (hardly anyone chose it)" * (choice in numbers.dead)
        lines.append(f"{lettered(one, choice)}{' ✓' * one.accepts(choice)}: {numbers.counts[choice]}{remark}")
    facts = [f"Right: {numbers.tally}.", _discrimination(results, numbers)]
    facts += [f"Of the strongest third, {numbers.strong} were right."] * bool(numbers.strong.answered)
    is_void = gap in results.voided
    blocks = [title(stored, f"Item {gap + 1}{' (voided)' * is_void}"), view.sentence(gap), *view.clues(gap, 200)[:1]]
    blocks += [block("\n".join(lines)), block(" ".join(filter(None, facts)))]
    for each in objections[:_SHOWN_OBJECTIONS]:
        chose = f", who chose “{cut(one.options[each.choice], 40)}”" if each.choice is not None else ""
        blocks.append(block(f"Reported by {each.name}{chose}{each.comment and ': '}{each.comment}"))
    if more := len(objections[_SHOWN_OBJECTIONS:]):
        blocks.append(note(f"And {plural(more, 'more report')}."))
    blocks.append(note("Each student saw the options in another order, so go by the words."))
    accepts = []
    for choice in one.distractor_places:
        option = lettered(one, choice, 25)
        if Ruling(gap, choice) in rulings:
            accepts.append(button(f"Stop accepting {option}", "accept", stored.id, gap, choice, 0))
        elif not one.accepts(choice):
            accepts.append(button(f"Accept {option}", "accept", stored.id, gap, choice, 1, primary=choice == proposed))
    void = button("Count it again" if is_void else "Void it", "void", stored.id, gap, int(not is_void))
    return Screen(blocks, [accepts, [void, button("Items", "items", stored.id, gap // _ITEMS_PER_PAGE), back(stored)]])


def _attendance(results: Results) -> str:
    if not results.sheets:
        return _who_is_missing(results)
    lines = [f"Finished: {len(results.finished)} of {len(results.sheets)}."]
    if results.scores:
        mean, out_of = fmean(results.scores), len(results.counted)
        lines[0] += f" Their mean is {mean:.1f} of {out_of} ({mean / out_of:.0%})."
    left = [sheet for sheet in results.sheets if not results.is_finished(sheet)]
    for label, has_answers in (("Not finished", True), ("Not begun", False)):
        if names := [sheet.name for sheet in left if bool(sheet.choices) is has_answers]:
            lines.append(f"{label} ({len(names)}): {cut(', '.join(names), _NAMES_CHARACTERS)}")
    return "\n".join([*lines, left_out(results)]).strip()


def _who_is_missing(results: Results) -> str:
    return left_out(results) or "Nobody has begun it yet." * (not results.sheets)


def _student_line(results: Results, sheet: Sheet, due: datetime | None, *, with_types: bool) -> Block:
    status = results.status(sheet, due)
    if not sheet.choices:
        return block(strong(sheet.name), f": {status}")
    parts = [str(results.score(sheet)), status * (status != "finished")]
    if missed := [gap for gap in results.counted if gap in sheet.choices and not results.is_right(sheet, gap)]:
        parts.append(f"missed {_numbers(missed)}")
    if with_types:
        parts += [f"{label} {tally.right}/{tally.answered}" for label, tally in results.types([sheet]).items()]
    return block(strong(sheet.name), f": {' · '.join(filter(None, parts))}")


def _item_line(results: Results, numbers: ItemStatistics) -> str:
    one = results.test.gaps[numbers.gap]
    line = (
        f"({numbers.gap + 1}) {cut(one.key, 30)}{' (voided)' * (numbers.gap in results.voided)}: {numbers.tally} right."
    )
    if (wrong := numbers.commonest_wrong) is not None:
        line += f" Commonest wrong: {lettered(one, wrong, 30)} ({numbers.counts[wrong]})."
    return line


def _discrimination(results: Results, numbers: ItemStatistics) -> str:
    if numbers.discrimination is None:
        return ""
    return f"Discrimination {numbers.discrimination:.2f} (n = {len(results.finished)})."


def _about_discrimination(results: Results) -> str:
    if len(results.finished) < MIN_TO_COMPARE:
        return f"Discrimination needs {MIN_TO_COMPARE} students who have finished."
    return "Discrimination is the item's correlation with the rest of the score. Under 0.2 is weak."


def _item_buttons(stored: StoredTest, gaps: Iterable[int]) -> list[Button]:
    return [button(f"Item {gap + 1}", "result", stored.id, gap) for gap in gaps]


def _numbers(gaps: Iterable[int]) -> str:
    return cut(listed([f"({gap + 1})" for gap in gaps]), _NUMBERS_CHARACTERS)
