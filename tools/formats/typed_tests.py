"""Reads a test as a teacher types it: takes out the key and the options, and matches them with the gaps."""

import re
from bisect import bisect_left
from itertools import pairwise

from clozebot.tools.cloze import GAP, LETTERS, ClozeTest, Item
from clozebot.tools.errors import InputError
from clozebot.tools.formats.cloze_checks import check_test
from clozebot.tools.formats.documents import Document
from clozebot.tools.formats.files import located
from clozebot.tools.formats.plain_text import plural
from clozebot.tools.formats.typed_blocks import (
    NOTHING,
    Block,
)
from clozebot.tools.formats.typed_gaps import Kind, find_marks
from clozebot.tools.formats.typed_keys import HEADING, Answer, Key, are_words, find_option, take_keys
from clozebot.tools.formats.typed_options import Row, find_rows
from clozebot.tools.formats.typed_passage import read_passage
from clozebot.tools.formats.typed_prose import blot_form
from clozebot.tools.formats.typed_questions import OPENING_NUMBER, read_questions
from clozebot.tools.formats.typed_sheet import Sheet

_STRAY_KEY = re.compile(
    rf"(?<![^\s(\[\0])(?:(?![a-z])|(?<![^\n])){HEADING}[ ]?[:=]\s?(?:\(?[A-E]\b(?![ ][a-z])|\d+[.)-])"
)
_KEY_LIKE = re.compile(
    r"\b\d{1,3}\W{0,3}[A-Ea-e]\W{1,3}\d{1,3}\W{0,3}[A-Ea-e]\b|\b[Aa]nswers? (?:is|are):? [A-E]\b(?! [b-z])"
)
_UNREAD_KEY = re.compile(r"(?<![^\n\0])(?i:answers|(?:answer )?key) ?:\s{0,2}\w")


def read_typed(document: Document, test_id: str) -> list[ClozeTest]:
    """Raise InputError, naming the line, for whatever could be read in two ways."""
    sheet = Sheet(document)
    if not sheet.text.strip():
        raise InputError("The test is empty. Give a text with gaps, and the options for each gap.")
    blot_form(sheet)
    keys = take_keys(sheet)
    rows = find_rows(sheet)
    if not rows:
        marks = [mark for mark in find_marks(sheet.text) if mark.kind is not Kind.ELLIPSIS]
        advice = "Give three to five for each gap, like 1. A. cat B. dog C. hen."
        if marks:
            raise sheet.error(marks[0].start, f"No options were found for this gap. {advice}")
        raise InputError(f"No gaps or options were found. Mark each gap {GAP}. {advice}")
    if _KEY_LIKE.search(rows[-1].options[-1]):
        raise sheet.error(rows[-1].start, "A key may have run into the last option. Write it like Answers: 1. B.")
    _blot_rows(sheet, rows)
    strays = (pattern.search(sheet.text, rows[-1].start) for pattern in (_KEY_LIKE, _UNREAD_KEY))
    if stray := _STRAY_KEY.search(sheet.text) or next(filter(None, strays), None):
        raise sheet.error(
            stray.start(), "It is unclear which gap this answer is for. Write a key like Answers: 1. B 2. C."
        )

    parts = _split_at_keys(sheet, rows, keys)
    tests = []
    for index, (part, answers) in enumerate(parts, 1):
        drafts = read_questions(sheet, part) or [read_passage(sheet, part)]
        items = iter(_items(sheet, part.rows, drafts[0].first_number, answers))
        stem = f"{test_id}-{index}" if len(parts) > 1 else test_id
        for draft in drafts:
            with located(sheet.place(draft.start)):
                if draft.text.count(GAP) != len(draft.rows):
                    raise InputError("Some underscores here are not a gap. Remove them.")
                test = ClozeTest(
                    id=f"{stem}-{draft.first_number}" if draft.is_question else stem,
                    title=draft.title,
                    text=draft.text,
                    gaps=tuple(next(items) for _ in draft.rows),
                    first_number=draft.first_number,
                )
                check_test(test)
            tests.append(test)
    return tests


def looks_typed(text: str) -> bool:
    """Whether there are options, and something that could be their gap."""
    try:
        sheet = Sheet(Document(text))
    except InputError:
        return False
    blot_form(sheet)
    marks = find_marks(sheet.text)
    has_gap = any(mark.kind is not Kind.ELLIPSIS for mark in marks)
    try:
        rows = find_rows(sheet)
    except InputError:  # options with a slip in them
        return has_gap
    is_laid_out = any(row.number is not None or sheet.text[row.start - 1] == "\n" for row in rows)
    return bool(rows) and (has_gap or len(rows) > 1 or (is_laid_out and bool(marks)))


def _blot_rows(sheet: Sheet, rows: list[Row]) -> None:
    """Options in brackets that no gap is waiting for are a gap themselves."""
    gaps, waiting = [], 0
    for since, row in zip([0, *(row.end for row in rows)], rows, strict=False):
        before = sheet.text[since : row.start]
        waiting += sum(mark.kind.is_drawn for mark in find_marks(before))
        is_alone = before.rstrip(" \t")[-1:] == "\n" and sheet.text[row.end : row.end + 1] in ("", "\n")
        if row.is_bracketed and not waiting and not (is_alone and re.search(r"[.!?\n]\n$|^\n$", before[-2:])):
            gaps.append((row.start, row.start + 3))
        waiting = max(0, waiting - 1)
    sheet.blot((row.start, row.end) for row in rows)
    sheet.blot(gaps, "_")


def _split_at_keys(sheet: Sheet, rows: list[Row], keys: list[Key]) -> list[tuple[Block, list[Answer]]]:
    """A key ends a test if another text follows it. That is how several tests are printed."""
    parts: list[tuple[Block, list[Answer]]] = []
    starts = [row.start for row in rows]
    start, taken = 0, 0
    answers: list[Answer] = []
    for key in keys:
        answers += key.answers
        upto = bisect_left(starts, key.start)
        is_whole = len(answers) > 1 or (upto - taken == 1 and "\n" in sheet.text[key.end : key.end + 1])
        if taken < upto < len(rows) and is_whole and _starts_again(sheet, key, rows[upto], answers):
            parts.append((Block(start, key.end, rows[taken:upto]), answers))
            start, taken, answers = key.end, upto, []
    return [*parts, (Block(start, len(sheet.text), rows[taken:]), answers)]


def _starts_again(sheet: Sheet, key: Key, row: Row, answers: list[Answer]) -> bool:
    between = sheet.text[key.end : row.start]
    number = OPENING_NUMBER.search(between) if row.number is None else None
    following = int(number["number"]) if number else row.number
    last = answers[-1].number if answers else None
    return bool(between.strip(NOTHING)) and (last is None or following != last + 1)


def _items(sheet: Sheet, rows: list[Row], first_number: int, listed: list[Answer]) -> list[Item]:
    given = [list(row.answers) for row in rows]
    unnumbered = [answer for answer in listed if answer.number is None]
    if unnumbered and len(unnumbered) != len(rows):
        counts = f"The key has {plural(len(unnumbered), 'answer')} for {plural(len(rows), 'gap')}."
        raise sheet.error(unnumbered[0].position, f"{counts} Number the answers, like 1. B 2. C.")
    for answers, answer in zip(given, unnumbered, strict=False):
        answers.append(answer)
    for answer in listed:
        if answer.number is not None:
            if not 0 <= answer.number - first_number < len(rows):
                raise sheet.error(answer.position, f"There is no gap {answer.number}. Number the key like the gaps.")
            given[answer.number - first_number].append(answer)
    missing = [number for number, answers in enumerate(given, first_number) if not answers]
    if listed and missing:
        raise sheet.error(listed[0].position, f"The key has no answer for gap {missing[0]}. Add it.")

    in_words = are_words([(answer, row.options) for row, own in zip(rows, given, strict=True) for answer in own])
    items = []
    for row, answers in zip(rows, given, strict=True):
        places = [(find_option(sheet, answer, row.options, in_words=in_words), answer) for answer in sorted(answers)]
        for (place, answer), (other_place, other) in pairwise(places):
            if place != other_place:
                line = sheet.line_at(answer.position)
                cause = f"The key is {LETTERS[other_place]} here but {LETTERS[place]} on line {line}."
                raise sheet.error(other.position, f"{cause} Keep one of them.")
        items.append(Item(options=row.options, answer=places[0][0] if places else None))
    return items
