"""Writes a printout as a Word file. Styles and tab stops do all the layout, so that it is easy to edit."""

import io
from collections import Counter
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

from clozebot.tools.export.pages import (
    FOOTER_BASELINE,
    FOOTER_SIZE,
    MARGIN,
    MUTED_COLOUR,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    Printout,
    Style,
)

_FONT = "Calibri"
# Calibri is so much smaller than the font that the pages were measured in that it still fits with this added.
_EXTRA_POINTS = 1


def write(printout: Printout) -> bytes:
    document = docx.Document()
    _describe(document, printout.title)
    styles = _Styles(document)
    _set_up_page(document, printout.footer, styles)
    end = document.add_paragraph()  # appending searches the whole body each time, and inserting does not
    for sheet_place, sheet in enumerate(printout.sheets):
        for place, block in enumerate(sheet):
            paragraph = end.insert_paragraph_before()
            # The public setter searches every style each time.
            paragraph._p.style = styles.id_of(block.style._replace(stops=block.style.stops[: len(block.cells)]))
            if sheet_place and not place:
                paragraph.paragraph_format.page_break_before = True
            if block.keep_with_next:
                paragraph.paragraph_format.keep_with_next = True
            for column, cell in enumerate(block.cells):
                if column:
                    paragraph.add_run().add_tab()
                for run in cell:
                    added = paragraph.add_run(run.text)
                    if run.bold:
                        added.bold = True
    document.element.body.remove(end._p)
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


class _Styles:
    """Adds each style to the document when it is first used."""

    def __init__(self, document: Document) -> None:
        self._styles = document.styles
        self._styles["Normal"].font.name = _FONT
        self._ids: dict[Style, str] = {}
        self._variants: Counter[str] = Counter()

    def id_of(self, style: Style) -> str:
        if style not in self._ids:
            self._ids[style] = self._add(style)
        return self._ids[style]

    def _add(self, style: Style) -> str:
        self._variants[style.name] += 1
        variant = self._variants[style.name]
        added = self._styles.add_style(
            f"{style.name} {variant}" if variant > 1 else style.name, WD_STYLE_TYPE.PARAGRAPH
        )
        added.base_style = self._styles["Normal"]
        added.quick_style = True
        added.font.size = Pt(style.size + _EXTRA_POINTS)
        if style.muted:
            added.font.color.rgb = RGBColor.from_string(MUTED_COLOUR)
        layout = added.paragraph_format
        layout.line_spacing, layout.space_before, layout.space_after = Pt(style.leading), Pt(style.space_before), Pt(0)
        layout.widow_control = True
        # A hanging indent makes the last cell wrap under itself.
        layout.left_indent, layout.first_line_indent = Pt(style.stops[-1]), Pt(style.stops[0] - style.stops[-1])
        for stop in style.stops[1:]:
            layout.tab_stops.add_tab_stop(Pt(stop))
        return str(added.style_id)


def _describe(document: Document, title: str) -> None:
    """Replace the author, dates and preview picture of python-docx's template."""
    properties = document.core_properties
    properties.title = title[:255]  # the format's limit
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    relationships = document.part.package.rels
    for name, relationship in list(relationships.items()):
        if relationship.reltype == RELATIONSHIP_TYPE.THUMBNAIL:
            del relationships[name]


def _set_up_page(document: Document, footer: str, styles: _Styles) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Pt(PAGE_WIDTH), Pt(PAGE_HEIGHT)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(MARGIN)
    section.footer_distance = Pt(FOOTER_BASELINE)
    paragraph = section.footer.paragraphs[0]
    paragraph._p.style = styles.id_of(Style("Page label", FOOTER_SIZE, 12, muted=True))
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph.add_run(f"{footer} · page ")
    page_number = OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"})
    page_number.append(paragraph.add_run("1")._r)
    paragraph._p.append(page_number)
