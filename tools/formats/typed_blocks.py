"""What the readers of passages and of question lists share: blocks of text, and checks on their order."""

import re
from typing import NamedTuple

from clozebot.tools.formats.typed_gaps import BLANK, Kind, find_marks
from clozebot.tools.formats.typed_options import Row
from clozebot.tools.formats.typed_sheet import BLOT, Sheet

NOTHING = f" \t\n{BLOT}"
_STRAY_ROW = re.compile(
    r"(?<![^\n\0])[ \t]?(?:\(?\d{1,3}[.):]|\*?\(?[A-Fa-f][.)](?! ?[A-Z]\.)|\d{1,3}[ \t][A-Ea-e]\b|(?i:answer): ?[^\W_])"
)
ANY_BLANK = re.compile(BLANK)


class Block(NamedTuple):
    """Some text, and the rows of options that follow it."""

    start: int
    end: int
    rows: list[Row]


class Draft(NamedTuple):
    """A test before its key is known."""

    start: int
    title: str
    text: str
    rows: list[Row]
    first_number: int
    is_question: bool = False


def split_blocks(sheet: Sheet, part: Block) -> list[Block]:
    blocks: list[Block] = []
    start = part.start
    for row in part.rows:
        end = row.start + (3 if sheet.text[row.start] == "_" else 0)
        if blocks and not sheet.text[start:end].strip(NOTHING):
            blocks[-1].rows.append(row)
        else:
            blocks.append(Block(start, end, [row]))
        start = row.end
    return blocks


def check_no_gap(sheet: Sheet, start: int, end: int, message: str = "") -> None:
    for mark in find_marks(sheet.text, start, max(start, end)):
        if mark.kind is Kind.BLANK or (mark.kind.is_drawn and not sheet.text[mark.start - 1].isalpha()):
            raise sheet.error(mark.start, message or "This gap is in no numbered question. Number it or remove it.")


def check_left_over(sheet: Sheet, start: int, end: int) -> None:
    """What follows the options is dropped, unless it looks like an option or an answer."""
    if stray := _STRAY_ROW.search(sheet.text, start, max(start, end)):
        advice = 'Letter the options in order, and put "Answers:" above a key.'
        raise sheet.error(stray.start(), f"This is neither a full row of options nor a key. {advice}")


def find_first_number(sheet: Sheet, gaps: list[tuple[int, int | None]], rows: list[Row]) -> int:
    """The teacher's first number. Those of the gaps and the rows have to count up from it by one."""
    first = None
    for numbered in (gaps, [(row.start, row.number) for row in rows]):
        for index, (position, number) in enumerate(numbered):
            if number is not None:
                first = max(0, number - index) if first is None else first
                if number != first + index:
                    cause = (
                        f"Number {number} stands where {first + index} is due. Number gaps and options alike, in order."
                    )
                    raise sheet.error(position, cause)
    return 1 if first is None else first
