"""What goes on the students' sheets and on the teacher's key."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clozebot.tools.cloze import GAP, LETTERS, ClozeTest, Item
from clozebot.tools.export.pages import TEXT_WIDTH, Block, Cell, Printout, Run, Style, cell_width, fits_one_page
from clozebot.tools.export.preparing import UNTITLED, common_title, exercises, paragraphs
from clozebot.tools.export.versions import version_b


class _Type(NamedTuple):
    size: float
    leading: float


# From roomy to tight. A sheet takes the first that keeps it on one page.
_TYPES = (_Type(11, 18), _Type(10.5, 16), _Type(10, 14.5), _Type(9.5, 13), _Type(9, 12))
_TYPE_FOR_SEVERAL_PAGES = _TYPES[2]
_BLANK = "_" * 10
_COLUMN_GAP = 10

_NAME_LINE = Style("Name line", 10, 14, 6, (0, 222, 322, 432))
_TITLE = Style("Test title", 15, 20, 16)
_INSTRUCTION = Style("Instruction", 9.5, 14, 2, muted=True)


def printouts(tests: Sequence[ClozeTest], seed: int) -> tuple[Printout, Printout, Printout]:
    """Version A, version B and the key."""
    title = common_title(tests)
    first, second = exercises(tests), exercises(version_b(tests, seed))
    titles = _distinct_titles(first)
    types = list(map(_type_for, first, titles, strict=True))

    def worksheet(version: str, own: list[list[ClozeTest]]) -> Printout:
        sheets = [list(_sheet(*sheet, version)) for sheet in zip(own, titles, types, strict=True)]
        return Printout(f"{title}: version {version}", f"Version {version}", sheets)

    key = [block for part in zip(first, second, titles, strict=True) for block in _key(*part)]
    key_footer = "Answer key: version A, then version B"  # later pages have no column headings
    return worksheet("A", first), worksheet("B", second), Printout(f"{title}: answer key", key_footer, [key])


def _distinct_titles(all_exercises: list[list[ClozeTest]]) -> list[str]:
    """Sheets that share a title are numbered, so that each can be found in the key."""
    titles = [exercise[0].title or UNTITLED for exercise in all_exercises]
    counts = Counter(titles)
    return [f"{title} (sheet {place})" if counts[title] > 1 else title for place, title in enumerate(titles, 1)]


def _type_for(exercise: list[ClozeTest], title: str) -> _Type:
    fitting = (type_ for type_ in _TYPES if fits_one_page(_sheet(exercise, title, type_, "A")))
    return next(fitting, _TYPE_FOR_SEVERAL_PAGES)


def _sheet(exercise: list[ClozeTest], title: str, type_: _Type, version: str) -> Iterator[Block]:
    fields = [[Run(f"{label}: {'_' * length}")] for label, length in (("Name", 32), ("Class", 10), ("Date", 12))]
    yield Block(_NAME_LINE, [*fields, [Run(f"Version {version}", bold=True)]])
    yield Block(_TITLE, [[Run(title, bold=True)]])
    yield Block(_INSTRUCTION, [[Run("Choose the best answer for each gap, and circle its letter.")]])

    size, leading = type_
    indent = _number_width(exercise, size)
    columns = max(len(item.options) for _, item in _items(exercise))
    if len(exercise) > 1:
        question = Style("Question", size, leading, leading * 0.6, (0, indent))
        for test in exercise:
            text = test.text.replace(GAP, _BLANK).replace("\n\n", "\n")
            yield Block(question, [_number(test.first_number), [Run(text)]], keep_with_next=True)
            yield from _options(test.gaps[0], [], type_, indent, columns, 0)
        return

    test = exercise[0]
    numbers = iter(range(test.first_number, test.first_number + len(test.gaps)))
    for paragraph in paragraphs(test.text):
        first, *rest = paragraph.split(GAP)
        runs = [Run(first)]
        for after in rest:
            runs += [Run(f"({next(numbers)})", bold=True), Run(f"\xa0{_BLANK}{after}")]
        yield Block(Style("Passage", size, leading, leading / 2), [[run for run in runs if run.text]])
    for place, item in enumerate(test.gaps):
        space = leading / 5 if place else leading
        yield from _options(item, _number(test.first_number + place), type_, indent, columns, space)


def _options(item: Item, label: Cell, type_: _Type, indent: float, columns: int, space: float) -> Iterator[Block]:
    """One row if the options fit their columns, or else rows of fewer."""
    cells = [[Run(f"{letter}.\xa0{option}")] for letter, option in zip(LETTERS, item.options, strict=False)]
    room = TEXT_WIDTH - indent
    widest = max(cell_width(cell, type_.size) for cell in cells) + _COLUMN_GAP
    columns = next((count for count in (columns, 2) if widest <= room / count), 1)
    stops = (0, *(indent + column * room / columns for column in range(columns)))
    for start in range(0, len(cells), columns):
        style = Style("Options", *type_, 0 if start else space, stops)
        yield Block(style, [[] if start else label, *cells[start : start + columns]], start + columns < len(cells))


def _key(version_a: list[ClozeTest], version_b: list[ClozeTest], title: str) -> Iterator[Block]:
    size = 9.5
    items = [(number, a, b) for (number, a), (_, b) in zip(_items(version_a), _items(version_b), strict=True)]
    indent = _number_width(version_a, size)
    column = max(64, *(cell_width(_letters(item), size) + _COLUMN_GAP for _, *pair in items for item in pair))
    row = Style("Key", size, 13, 6, (0, indent, indent + column, indent + 2 * column))
    remark = Style("Remark", 8.5, 11.5, 0, row.stops[-1:], muted=True)

    yield Block(_TITLE, [[Run(f"{title}: answer key", bold=True)]], keep_with_next=True)
    headings = [[Run(heading, bold=True)] for heading in ("Version A", "Version B", "Answer")]
    yield Block(row, [[], *headings], keep_with_next=True)
    for number, in_a, in_b in items:
        others = ", ".join(in_a.options[place] for place in in_a.also_right)
        answer = [Run(in_a.key, bold=True), *([Run(f" (also right: {others})")] if others else [])]
        remarks = _remarks(in_a)
        yield Block(row, [_number(number), _letters(in_a), _letters(in_b), answer], keep_with_next=bool(remarks))
        if remarks:
            yield Block(remark, [[Run("\n".join(remarks))]])


def _letters(item: Item) -> Cell:
    return [Run(" or ".join(LETTERS[place] for place in (item.key_place, *item.also_right)), bold=True)]


def _remarks(item: Item) -> list[str]:
    remarks = [item.category.label] if item.category else []
    if item.answer is None:
        remarks.append("Check this one: it is the solver's answer.")
    elif item.disputed and item.choice is not None:
        remarks.append(f"Check this one: the solver chose “{item.options[item.choice]}”.")
    return remarks + [f"Clue: {clue}" for clue in item.clues]


def _items(exercise: list[ClozeTest]) -> Iterator[tuple[int, Item]]:
    return (numbered for test in exercise for numbered in enumerate(test.gaps, test.first_number))


def _number(number: int) -> Cell:
    return [Run(f"{number}.", bold=True)]


def _number_width(exercise: list[ClozeTest], size: float) -> float:
    last = exercise[-1]
    return cell_width(_number(last.first_number + len(last.gaps) - 1), size) + _COLUMN_GAP
