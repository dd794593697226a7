"""The screens on the way from a pasted test to its solution or its judgement."""

from dataclasses import replace
from textwrap import shorten

from clozebot.bot.classroom.excerpts import paginate
from clozebot.bot.conversation.jobs import Status
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.screens import (
    Block,
    Button,
    Field,
    FieldKind,
    Form,
    Kind,
    Screen,
    asking_for,
    block,
    button,
    heading,
    note,
    page_buttons,
    page_of,
    strong,
)
from clozebot.bot.store.checks import Check
from clozebot.tools.formats.findings import Finding, findings, summary
from clozebot.tools.formats.plain_text import plural

_LABELS = {"judge": "Judge the items", "solve": "Solve it", "ngram": "Solve with n-grams", "import": "Import it"}
_TITLES = {"judge": "Judge a test", "solve": "Solve a test", "import": "Import a test"}
_PAGE_CHARACTERS = 2_000  # which leaves room for the agent's words
# So that one item always fits on a page.
_LINE_CHARACTERS = 250
_SUMMARY_CHARACTERS = 400
_TABLE_CHARACTERS = 900


def test_form(task: str) -> Screen:
    fields = [
        Field("test", "Paste the text and its options", FieldKind.PARAGRAPHS),
        Field("file", "Or give a file (.txt, .docx, .pdf, .jsonl)", FieldKind.FILE),
    ]
    words = "Give me a test: gaps such as ___ or (1), options such as A. B. C., and its key if you have one."
    return asking_for(Form(_TITLES[task], task, fields), words)


def offer(check: Check, remark: str = "What shall I do with it?") -> Screen:
    size = plural(sum(len(test.gaps) for test in check.tests), "gap")
    return Screen([heading(name_of(check.tests[0])), block(f"A test of {size}. {remark}")], [_tasks(check)])


def setback(check: Check, reason: str, *, llm_failed: bool) -> Screen:
    screen = offer(check, reason)
    locally = [button("Judge without the LLM", "judge-locally", check.id)] if llm_failed else []
    return replace(screen, rows=[locally, *screen.rows], is_setback=True)


def progress(check: Check, task: str, status: Status) -> Screen:
    title = f"{'Judging' if task.startswith('judge') else 'Solving'}: {name_of(check.tests[0])}"
    return Screen([heading(title), block(status.words)], [[button("Cancel", "stop", check.id)]], is_progress=True)


def result(check: Check, page: int) -> Screen:
    if not check.result:
        return offer(check)
    sections = [_item(finding) for finding in findings(check.result)]
    shown, page, pages = page_of(sections, page, _PAGE_CHARACTERS)
    blocks = [heading(name_of(check.result[0])), block(_cut(summary(check.result), _SUMMARY_CHARACTERS))]
    blocks += shown
    blocks.append(note(f"Only you can see this. Page {page + 1} of {pages}."))
    item = next(item for test in check.result for item in test.gaps)
    done = "judge" if item.judgement else "ngram" if item.evidence and item.evidence.solver == "ngram" else "solve"
    return Screen(blocks, [page_buttons(page, pages, "checked", check.id), _tasks(check, without=done)])


def _tasks(check: Check, without: str = "") -> list[Button]:
    return [button(label, task, check.id) for task, label in _LABELS.items() if task != without]


def _item(finding: Finding) -> list[Block]:
    blocks = [block(strong(f"({finding.label})"), f" {_cut(finding.headline)}\n{_cut(finding.sentence)}")]
    blocks += [block(_cut(doubt), kind=Kind.WRONG) for doubt in finding.doubts]
    blocks += [block(_cut(clue), kind=Kind.QUOTE) for clue in finding.clues]
    rows = [
        f"{words}: " + " · ".join(f"{column} {cell}" for column, cell in zip(finding.table[0][1:], cells, strict=True))
        for words, *cells in finding.table[1:]
    ]
    details = [*map(_cut, finding.details), *paginate(map(_cut, rows), len, _TABLE_CHARACTERS)[0]]
    return [*blocks, note("\n".join(details))] if details else blocks


def _cut(text: str, characters: int = _LINE_CHARACTERS) -> str:
    return shorten(text, characters, placeholder="…")
