"""Moodle XML: one question of embedded answers for each test."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from clozebot.tools.cloze import ClozeTest, Item
from clozebot.tools.export.markup import add, escape, explanation, passage_html, xml_file
from clozebot.tools.export.preparing import UNTITLED

_RESERVED_IN_PASSAGE = "{"
_RESERVED_IN_OPTION = "{}~#\\=%"


def write(tests: Sequence[ClozeTest]) -> bytes:
    quiz = Element("quiz")
    for place, test in enumerate(tests, 1):
        question = add(quiz, "question", type="cloze")
        # The question bank sorts by name.
        order = f"{place:0{len(str(len(tests)))}}. " if len(tests) > 1 else ""
        add(question, "name/text", order + escape(test.title or UNTITLED))
        add(add(question, "questiontext", format="html"), "text", _question_text(test))
        add(add(question, "generalfeedback", format="html"), "text", _feedback(test))
    return xml_file(quiz)


def _question_text(test: ClozeTest) -> str:
    text, title = (escape(words, _RESERVED_IN_PASSAGE) for words in (test.text, test.title))
    return passage_html(text, title, enumerate(map(_gap, test.gaps), test.first_number))


def _gap(item: Item) -> str:
    options = (("=" if item.accepts(place) else "") + _option(option) for place, option in enumerate(item.options))
    return f"{{1:MULTICHOICE:{'~'.join(options)}}}"


def _option(option: str) -> str:
    """Moodle cuts the gap at each bare #, decodes entities once, and shows what is left as HTML."""
    return escape(escape(option, _RESERVED_IN_OPTION)).replace("#", "\\#")


def _feedback(test: ClozeTest) -> str:
    """Not given option by option: that shows between tries, and a clue may hold another gap's key."""
    return "".join(
        f"<p><b>({number}) {escape(item.key)}</b>{''.join(f'<br>{escape(line)}' for line in explanation(item))}</p>"
        for number, item in enumerate(test.gaps, test.first_number)
    )
