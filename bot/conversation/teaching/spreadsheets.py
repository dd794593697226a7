"""A class's results as CSV that Excel opens as meant."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from clozebot.bot.classroom.results import Results

Cell = str | int | float | None


def students(results: Results, due: datetime | None) -> bytes:
    """Times are in the zone of the due time."""
    gaps, zone = results.test.gaps, (due and due.tzinfo) or UTC
    types = list(results.types(results.sheets))
    numbers = [f"{gap + 1}{' (voided)' * (gap in results.voided)}" for gap in range(len(gaps))]
    head = ["Student", "Status", "Score", "Out of", "Percent", f"Last answer ({zone})"]
    head += [*(f"Right: {label}" for label in types), *(f"Mark {n}" for n in numbers), *(f"Chose {n}" for n in numbers)]
    rows: list[list[Cell]] = []
    for sheet in results.sheets:
        row: list[Cell] = [sheet.name, results.status(sheet, due)]
        if sheet.last_answered:
            score, own = results.score(sheet), results.types([sheet])
            row += [*score, round(100 * score.share), f"{sheet.last_answered.astimezone(zone):%Y-%m-%d %H:%M}"]
            row += [own[label].right if label in own else None for label in types]
            is_marked = [gap in sheet.choices and gap not in results.voided for gap in range(len(gaps))]
            row += [int(results.is_right(sheet, gap)) if counts else None for gap, counts in enumerate(is_marked)]
            row += [item.options[sheet.choices[gap]] if gap in sheet.choices else None for gap, item in enumerate(gaps)]
        rows.append(row)
    return _csv(head, rows)


def items(results: Results) -> bytes:
    head = (
        "Item,Key,Also right,Type,Voided,Answered,Right,Percent right,Discrimination,Finished,Commonest wrong,Chosen by"
    )
    rows: list[list[Cell]] = []
    for item, numbers in zip(results.test.gaps, results.items, strict=True):
        tally, wrong, discrimination = numbers.tally, numbers.commonest_wrong, numbers.discrimination
        rows.append(
            [
                numbers.gap + 1,
                item.key,
                " / ".join(item.options[choice] for choice in item.also_right),
                item.category.label if item.category else None,
                "yes" * (numbers.gap in results.voided),
                tally.answered,
                tally.right,
                round(100 * tally.share) if tally.answered else None,
                None if discrimination is None else round(discrimination, 3),
                len(results.finished),
                None if wrong is None else item.options[wrong],
                None if wrong is None else numbers.counts[wrong],
                "yes" * numbers.is_suspect,
            ]
        )
    return _csv([*head.split(","), "Missed by strong students"], rows)


def _csv(head: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in [head, *rows]:
        cells = [_inert(cell) if isinstance(cell, str) else cell for cell in row]
        writer.writerow(cells + [None] * (len(head) - len(cells)))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel reads accents in the local code page


def _inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it. Where Excel splits at semicolons, each one starts a cell."""
    parts = text.split(";")
    return ";".join("'" * _is_formula(part) + part for part in parts)


def _is_formula(text: str) -> bool:
    return unicodedata.normalize("NFKC", text).lstrip(' \t\r\n"').startswith(("=", "+", "-", "@"))
