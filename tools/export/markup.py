"""The HTML and XML that the formats for other systems share."""

import html
import io
import zipfile
from collections.abc import Iterable, Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from clozebot.tools.cloze import GAP, Item
from clozebot.tools.export.preparing import paragraphs


def escape(text: str, reserved: str = "") -> str:
    """Text as HTML. The `reserved` characters, which mean something to an importer, become entities too."""
    entities = {ord(character): html.escape(character) for character in "&<>"}
    return text.translate(entities | {ord(character): f"&#{ord(character)};" for character in reserved})


def as_paragraphs(escaped: str) -> str:
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(escaped)).replace("\n", "<br>")


def passage_html(escaped: str, title_html: str, gaps: Iterable[tuple[int, str]]) -> str:
    """The passage under its title, with a number and an importer's code at each gap."""
    first, *rest = as_paragraphs(escaped).split(GAP)
    body = first + "".join(f"({number})&nbsp;{code}{after}" for (number, code), after in zip(gaps, rest, strict=True))
    return f"<h3>{title_html}</h3>{body}" if title_html else body


def explanation(item: Item) -> list[str]:
    """What a student is told beside the key."""
    others = ", ".join(item.options[place] for place in item.also_right)
    return ([f"Also right: {others}"] if others else []) + [f"Clue: {clue}" for clue in item.clues]


def add(parent: Element, path: str, text: str | None = None, **attributes: str) -> Element:
    """Append the nested elements of a path such as `name/text`. The last one takes the rest, and is returned."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    parent.attrib.update(attributes)
    return parent


def xml_file(root: Element) -> bytes:
    ElementTree.indent(root)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode").encode()


def zip_file(members: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
