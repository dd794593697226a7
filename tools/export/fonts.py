"""The font that worksheets are measured in, and that a PDF embeds."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from clozebot.tools.errors import ClozebotError

REGULAR = "DejaVuSans"
BOLD = "DejaVuSans-Bold"


def _register(name: str) -> TTFont:
    # matplotlib ships the font on every system, but takes half a second to import.
    package = find_spec("matplotlib")
    if package is None or package.origin is None:
        raise ClozebotError("Worksheets need the font that comes with matplotlib. Install clozebot again.")
    font = TTFont(name, Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf")
    pdfmetrics.registerFont(font)
    return font


_FONTS = {name: _register(name) for name in (REGULAR, BOLD)}
pdfmetrics.registerFontFamily(REGULAR, normal=REGULAR, bold=BOLD)


@cache
def has_glyph(character: str) -> bool:
    return all(ord(character) in font.face.charToGlyph for font in _FONTS.values())


def text_width(text: str, size: float, *, bold: bool = False) -> float:
    return _FONTS[BOLD if bold else REGULAR].stringWidth(text, size)
