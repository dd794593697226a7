"""Draws a printout as a PDF."""

import io
import threading
import unicodedata
from functools import cache

from reportlab.lib.colors import HexColor, black
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageBreak, PageTemplate, Paragraph

from clozebot.tools.errors import InputError
from clozebot.tools.export.fonts import BOLD, REGULAR, has_glyph
from clozebot.tools.export.markup import escape
from clozebot.tools.export.pages import (
    FOOTER_BASELINE,
    FOOTER_SIZE,
    MARGIN,
    MUTED_COLOUR,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    TEXT_WIDTH,
    Block,
    Cell,
    Printout,
    Style,
)

_MUTED = HexColor(f"#{MUTED_COLOUR}")
# All documents share the font objects, which keep a read position in their files.
_ONE_AT_A_TIME = threading.Lock()


def write(printout: Printout) -> bytes:
    def draw_footer(canvas: Canvas, _: BaseDocTemplate) -> None:
        canvas.saveState()
        canvas.setFont(REGULAR, FOOTER_SIZE)
        canvas.setFillColor(_MUTED)
        canvas.drawCentredString(PAGE_WIDTH / 2, FOOTER_BASELINE, f"{printout.footer} · page {canvas.getPageNumber()}")
        canvas.restoreState()

    buffer = io.BytesIO()
    frame = Frame(MARGIN, MARGIN, TEXT_WIDTH, PAGE_HEIGHT - 2 * MARGIN, 0, 0, 0, 0)
    document = BaseDocTemplate(
        buffer,
        pagesize=(PAGE_WIDTH, PAGE_HEIGHT),
        pageTemplates=[PageTemplate(frames=[frame], onPage=draw_footer)],
        title=printout.title,
        author="",
        subject="",
        creator="clozebot",
        lang="en",
        initialFontName=REGULAR,
    )
    story = [flowable for sheet in printout.sheets for flowable in (PageBreak(), *map(_flowable, sheet))]
    with _ONE_AT_A_TIME:
        document.build(story[1:])
    return buffer.getvalue()


class _Row(Paragraph):
    """The last cell as a paragraph, with the others on its first line. A table is far slower."""

    leading_cells: tuple[tuple[float, Cell], ...] = ()

    def draw(self) -> None:
        for left, cell in self.leading_cells:
            line = self.canv.beginText(left, self.height - self.style.fontSize)
            for run in cell:
                line.setFont(BOLD if run.bold else REGULAR, self.style.fontSize)
                line.textOut(_drawable(run.text))
            self.canv.drawText(line)
        super().draw()

    def split(self, availWidth: float, availHeight: float) -> list[Flowable]:
        parts = super().split(availWidth, availHeight)
        if parts and isinstance(parts[0], _Row):
            parts[0].leading_cells = self.leading_cells
        return parts


def _flowable(block: Block) -> Flowable:
    *others, last = block.cells
    runs = ((escape(_drawable(run.text)).replace("\n", "<br/>"), run.bold) for run in last)
    markup = "".join(f"<b>{text}</b>" if bold else text for text, bold in runs)
    row = _Row(markup, _paragraph_style(block.style, len(others), block.keep_with_next))
    row.leading_cells = tuple(zip(block.style.stops, others, strict=False))
    return row


@cache
def _paragraph_style(style: Style, column: int, keep_with_next: bool) -> ParagraphStyle:
    return ParagraphStyle(
        style.name,
        fontName=REGULAR,
        fontSize=style.size,
        leading=style.leading,
        spaceBefore=style.space_before,
        leftIndent=style.stops[column],
        textColor=_MUTED if style.muted else black,
        keepWithNext=keep_with_next,
        allowWidows=0,
    )


def _drawable(text: str) -> str:
    """Raises InputError for a character that would come out as a box or in the wrong order."""
    return text if text.isascii() else "".join(map(_drawable_character, text))


def _drawable_character(character: str) -> str:
    if unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f":  # invisible
        return ""
    is_right_to_left = unicodedata.bidirectional(character) in ("R", "AL")
    # The second form turns full-width punctuation into the usual kind.
    for form in (character, unicodedata.normalize("NFKC", character)):
        if not is_right_to_left and (form == "\n" or all(map(has_glyph, form))):
            return form
    cause = "it is written right to left" if is_right_to_left else "the font lacks it"
    shown = f"“{character}” (U+{ord(character):04X})"
    raise InputError(f"The PDF cannot show {shown}, because {cause}. Export to Word (docx), and print that.")
