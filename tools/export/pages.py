"""A printed page, described once for both PDF and Word. Lengths are in points."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clozebot.tools.export.fonts import text_width

PAGE_WIDTH, PAGE_HEIGHT = 595.28, 841.89  # A4
MARGIN = 51
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
FOOTER_SIZE = 8
FOOTER_BASELINE = 30
MUTED_COLOUR = "555555"

# Room for a word processor to break a line earlier than we do.
_SAFE_HEIGHT = PAGE_HEIGHT - 2 * MARGIN - 14


class Run(NamedTuple):
    text: str
    bold: bool = False


Cell = Sequence[Run]


class Style(NamedTuple):
    name: str
    size: float
    leading: float
    space_before: float = 0
    stops: tuple[float, ...] = (0,)
    """Where each cell starts. Only the last cell may wrap."""
    muted: bool = False


class Block(NamedTuple):
    """A paragraph, or a row of cells."""

    style: Style
    cells: Sequence[Cell]
    keep_with_next: bool = False


class Printout(NamedTuple):
    """One file. Each sheet starts a new page."""

    title: str
    footer: str
    sheets: list[list[Block]]


def cell_width(cell: Cell, size: float) -> float:
    return sum(text_width(run.text, size, bold=run.bold) for run in cell)


def fits_one_page(blocks: Iterable[Block]) -> bool:
    height = 0.0
    for block in blocks:
        height += block.style.space_before + block.style.leading * _line_count(block)
        if height > _SAFE_HEIGHT:
            return False
    return True


def _line_count(block: Block) -> int:
    size, room = block.style.size, TEXT_WIDTH - block.style.stops[len(block.cells) - 1]
    cell, space = block.cells[-1], text_width(" ", size)
    is_bold = all(run.bold for run in cell)
    count = 0
    for line in "".join(run.text for run in cell).split("\n"):
        count, used = count + 1, 0.0
        for word in line.split(" "):
            width = text_width(word, size, bold=is_bold or "_" in word)  # a blank's number is bold
            if used and used + width > room:
                count, used = count + 1, 0.0
            count += int(width // room)
            used += width % room + space
    return count
