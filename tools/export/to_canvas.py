"""A QTI 1.2 package for Canvas: one quiz, with a question of drop-down lists for each test."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from clozebot.tools.cloze import GAP, ClozeTest, Item
from clozebot.tools.errors import InputError
from clozebot.tools.export.markup import add, escape, passage_html, xml_file, zip_file
from clozebot.tools.export.preparing import UNTITLED, common_title
from clozebot.tools.formats.sentences import split_sentences

_QTI_NAMESPACE = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_MANIFEST_NAMESPACE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
# Canvas throws away a question's text if its HTML is over 16,384 characters long.
_MAX_HTML_CHARACTERS = 16_000
_MAX_TITLE_CHARACTERS = 230  # of 255, which leaves room for a part's number
_BLANK = re.compile(r"\[gap\d+\]")


class _Question(NamedTuple):
    name: str
    html: str
    gaps: list[tuple[int, Item]]


def write(tests: Sequence[ClozeTest]) -> bytes:
    # From the content, since Canvas can overwrite an earlier import that has the same identifier.
    quiz_id = "clozebot_" + hashlib.sha256("".join(test.model_dump_json() for test in tests).encode()).hexdigest()[:24]
    root = Element("questestinterop", xmlns=_QTI_NAMESPACE)
    quiz = add(root, "assessment", ident=quiz_id, title=common_title(tests)[:_MAX_TITLE_CHARACTERS])
    section = add(quiz, "section", ident="root_section")
    for place, question in enumerate((question for test in tests for question in _questions(test)), 1):
        _add_question(add(section, "item", ident=f"{quiz_id}_{place}", title=question.name), question)

    path = f"{quiz_id}/{quiz_id}.xml"
    manifest = Element("manifest", identifier=f"{quiz_id}_manifest", xmlns=_MANIFEST_NAMESPACE)
    add(manifest, "organizations")
    add(add(manifest, "resources/resource", identifier=quiz_id, type="imsqti_xmlv1p2"), "file", href=path)
    return zip_file({"imsmanifest.xml": xml_file(manifest), path: xml_file(root)})


def _questions(test: ClozeTest) -> Iterator[_Question]:
    gaps, parts = enumerate(test.gaps, test.first_number), list(_parts(test))
    name = (test.title or UNTITLED)[:_MAX_TITLE_CHARACTERS]
    for place, text in enumerate(parts, 1):
        own = [next(gaps) for _ in range(text.count(GAP))]
        html = _html(text, test.title if place == 1 else "", [number for number, _ in own])
        yield _Question(f"{name}, part {place}" if len(parts) > 1 else name, html, own)


def _parts(test: ClozeTest) -> Iterator[str]:
    """The text, cut between sentences where it is too long for one question."""
    widest_number = test.first_number + len(test.gaps)
    start, used = 0, len(_html("", test.title, []))
    for sentence in split_sentences(test.text):
        text = sentence.of(test.text)
        size = len(_html(text, "", [widest_number] * text.count(GAP)).replace("\xa0", "&nbsp;"))
        if used + size > _MAX_HTML_CHARACTERS:
            yield test.text[start : sentence.start]
            start, used = sentence.start, 0
        used += size
    yield test.text[start:]


def _html(text: str, title: str, numbers: list[int]) -> str:
    # An entity would be decoded before Canvas looks for [blanks], but a tag stays.
    text, title = (escape(words).replace("[", "<span>[</span>") for words in (text, title))
    return passage_html(text, title, [(number, f"[gap{number}]") for number in numbers])


def _add_question(element: Element, question: _Question) -> None:
    metadata = add(element, "itemmetadata/qtimetadata")
    kind = "multiple_dropdowns_question" if question.gaps else "text_only_question"
    for label, entry in (("question_type", kind), ("points_possible", str(len(question.gaps)))):
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    presentation = add(element, "presentation")
    add(presentation, "material/mattext", question.html, texttype="text/html")
    if not question.gaps:
        return
    scoring = add(element, "resprocessing")
    add(scoring, "outcomes/decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")
    for number, item in question.gaps:
        response = add(presentation, "response_lid", ident=f"response_gap{number}")
        add(response, "material/mattext", f"gap{number}")
        choices = add(response, "render_choice")
        for place, option in enumerate(item.options):
            if _BLANK.search(option):
                raise InputError(f"An option of gap {number} looks like a Canvas blank. Remove its square brackets.")
            option_id = str(10 * number + place + 1)
            add(add(choices, "response_label", ident=option_id), "material/mattext", option, texttype="text/plain")
            if item.accepts(place):
                condition = add(scoring, "respcondition")
                condition.set("continue", "Yes")  # or the standard stops scoring at the first right answer
                add(condition, "conditionvar/varequal", option_id, respident=response.attrib["ident"])
                add(condition, "setvar", f"{100 / len(question.gaps):.4f}", varname="SCORE", action="Add")
