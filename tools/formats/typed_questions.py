"""Reads a typed list of separate questions, each with one gap."""

import re
from bisect import bisect_left

from clozebot.tools.cloze import GAP
from clozebot.tools.formats.plain_text import plural
from clozebot.tools.formats.typed_blocks import (
    ANY_BLANK,
    Block,
    Draft,
    check_left_over,
    check_no_gap,
    find_first_number,
    split_blocks,
)
from clozebot.tools.formats.typed_gaps import Kind, find_marks, pick_gaps
from clozebot.tools.formats.typed_keys import Answer
from clozebot.tools.formats.typed_options import QUESTION_NUMBER
from clozebot.tools.formats.typed_prose import end_before_options, gapped_text, split_head
from clozebot.tools.formats.typed_sheet import BLOT, Sheet

OPENING_NUMBER = re.compile(
    rf"(?:(?<![^\n\0])|(?<=[\0.!?:\"”][ \t]))(?=\S){QUESTION_NUMBER}(?(mark)|(?=\s[\"“]?[A-Z_]))\s?\s?"
)


def read_questions(sheet: Sheet, part: Block) -> list[Draft]:
    """One draft for each question, or none if the text is a passage."""
    text, blocks = sheet.text, split_blocks(sheet, part)
    numbers = _question_numbers(sheet, part)
    are_inline = any(row.is_bracketed for row in part.rows)
    if numbers:
        ends = [*(number.start() for number in numbers[1:]), part.end]
        spans = [(number.end(), end) for number, end in zip(numbers, ends, strict=True)]
        check_no_gap(sheet, part.start, numbers[0].start())
        for row, number in zip(part.rows, numbers, strict=False):
            row.answers.extend([Answer(number.start(), f"{number['filled']}.")] if number["filled"] else [])
    elif len(blocks) == len(part.rows) > 1 and not are_inline and _are_separate(text, blocks):
        spans = [(_start_of_question(text, block), block.end) for block in blocks]
    else:
        return []

    allows_ellipsis = not any(ANY_BLANK.search(text, *span) for span in spans)
    is_interleaved = len(blocks) > 1
    row_starts = [row.start for row in part.rows]
    texts = []
    for index, (start, end) in enumerate(spans):
        place = numbers[index].start() if numbers else start
        own = part.rows[bisect_left(row_starts, start) : bisect_left(row_starts, end + (not numbers))]
        if (is_interleaved and not own) or index >= len(part.rows):
            raise sheet.error(place, "This question has no options. Give three to five, like A. cat B. dog C. hen.")
        if own and not own[0].is_bracketed:
            check_no_gap(sheet, own[0].start, end)
            check_left_over(sheet, own[0].start, end)
            end = end_before_options(text, start, own[0].start)
        elif own and (line_end := re.compile(r"\n(?![a-z])").search(text, own[0].end, end)):
            check_no_gap(sheet, line_end.start(), end)
            end = line_end.start()
        gaps = pick_gaps(find_marks(text, start, end), 1, allows_ellipsis=allows_ellipsis)
        if len(gaps) != 1:
            raise sheet.error(place, f"This question has {plural(len(gaps), 'gap')}. Mark exactly one, with {GAP}.")
        if is_interleaved and len(own) > 1:
            raise sheet.error(own[1].start, "These options have no question. Add it, or remove them.")
        texts.append((place, gapped_text(text, start, end, gaps).replace("\n\n", " ")))
    if len(part.rows) > len(texts):
        raise sheet.error(part.rows[len(texts)].start, "These options have no question. Add it, or remove them.")
    first = find_first_number(sheet, [(n.start(), int(n["number"])) for n in numbers], part.rows)
    return [
        Draft(place, "", question, [row], number, is_question=True)
        for number, ((place, question), row) in enumerate(zip(texts, part.rows, strict=True), first)
    ]


def _question_numbers(sheet: Sheet, part: Block) -> list[re.Match[str]]:
    """The numbers that open separate questions. None of them, if the text is a passage."""
    text = sheet.text
    found = [n for n in OPENING_NUMBER.finditer(text, part.start, part.end) if text[n.end() : n.end() + 1] != BLOT]
    # A wrapped line may start with a number too, but in mid-sentence.
    found = [n for n in found if not re.search(r"[a-z,_]\n\Z", text[n.start() - 2 : n.start()]) or _is_set_off(n)]
    if len(found) > 1 and int(found[1]["number"]) != int(found[0]["number"]) + 1:
        is_exercise = not find_marks(text, found[0].end(), found[1].start())  # as in "1. Choose the best word."
        found = found[is_exercise:]
    numbers: list[re.Match[str]] = []
    for index, number in enumerate(found):
        expected = int(numbers[-1]["number"]) + 1 if numbers else int(number["number"])
        is_skipped = any(int(later["number"]) == expected for later in found[index + 1 : index + 3])
        opens_line = text[number.start() - 1 : number.start()] in ("", "\n") or _follows_options(number)
        if int(number["number"]) == expected or (opens_line and not is_skipped):
            numbers.append(number)
    starts = [number.start() for number in numbers]
    holding = sum(map(_opens_question, numbers, [*starts[1:], part.end], strict=False))
    return numbers if holding and 2 * len(numbers) > len(part.rows) and 3 * holding >= len(numbers) else []


def _opens_question(number: re.Match[str], end: int) -> bool:
    """Whether a gap follows that is this question's. In a passage, the number is a gap's, and the next has its own."""
    marks = find_marks(number.string[number.end() : end].partition(BLOT)[0])
    if not marks or (marks[0].start == 0 and not _follows_options(number)):
        return False
    own = (None, int(number["number"]))
    if any(mark.kind is Kind.BLANK and mark.number not in own for mark in marks):
        return False
    may_be_gap = number[0][0] in "(["
    return any(mark.number in own and not (may_be_gap and mark.kind is Kind.ELLIPSIS) for mark in marks)


def _follows_options(number: re.Match[str]) -> bool:
    return number.string[max(0, number.start() - 4) : number.start()].rstrip().endswith(BLOT)


def _is_set_off(number: re.Match[str]) -> bool:
    return bool(re.match(r"[\"“]?[A-Z]", number.string[number.end() : number.end() + 2])) or number["number"] == "1"


def _start_of_question(text: str, block: Block) -> int:
    marks = find_marks(text, block.start, block.end)
    return split_head(text, block.start, marks[0].start if marks else block.end)[1]


def _are_separate(text: str, blocks: list[Block]) -> bool:
    """Whether unnumbered texts, each with its options, are questions and not the paragraphs of a passage."""
    marks = [mark for block in blocks for mark in find_marks(text, block.start, block.end)]
    sentences = sum(
        len(re.findall(r"[a-z_]{3}[.!?]\W{1,3}[A-Z]", text[block.start : block.end])) for block in blocks[1:]
    )
    return 2 * sum(mark.number is not None for mark in marks) < len(blocks) and sentences < len(blocks) - 1
