"""Reads the file by the rules of Moodle's importer for embedded answers."""

import html
import re

from lxml import etree

from clozebot.tools.export import export_tests

GAP = re.compile(r"\{\d*:[A-Z_]+:(.+?)(?<!\\)\}", re.DOTALL)


def questions(tests):
    [file] = export_tests(tests, "moodle")
    root = etree.fromstring(file.content)
    assert root.tag == "quiz"
    assert {(question.tag, question.get("type")) for question in root} == {("question", "cloze")}
    return list(root)


def alternatives(gap):
    """Each option as the HTML that Moodle stores, and whether it earns the mark."""
    for alternative in re.split(r"(?<!\\)~", gap):
        credit, rest = re.fullmatch(r"(=|%-?[\d.,]+%)?(.+)", alternative, re.DOTALL).groups()
        answer = re.split(r"(?<!\\)#", rest)[0]
        yield html.unescape(answer).replace("\\}", "}").replace("\\#", "#"), credit in ("=", "%100%")


def test_every_option_and_key_arrives(tests, expected_gaps, shown):
    found = []
    for question in questions(tests):
        text = question.findtext("questiontext[@format='html']/text")
        for gap in GAP.finditer(text):
            assert gap[0].startswith("{1:MULTICHOICE:")
            number = int(text[: gap.start()].rpartition("(")[2].removesuffix(")&nbsp;"))
            options = [(shown(stored), is_right) for stored, is_right in alternatives(gap[1])]
            found.append((number, [word for word, _ in options], {word for word, is_right in options if is_right}))
    assert found == expected_gaps


def test_the_passage_arrives_and_none_of_it_is_taken_for_a_gap(tests, shown, numbered_text):
    for test, question in zip(tests, questions(tests), strict=True):
        text = GAP.sub("___", question.findtext("questiontext/text"))
        assert "{#" not in text
        assert shown(text) == numbered_text(test)


def test_feedback_gives_the_key_the_other_right_options_and_the_clue(awkward, shown):
    [question] = questions(awkward)
    feedback = shown(question.findtext("generalfeedback/text"))
    assert feedback.startswith("(21) can’t Also right: R&D Clue: left <b>early</b> (22) <i>x</i>")


def test_names_sort_in_the_order_of_the_file(starters):
    names = [question.findtext("name/text") for question in questions(starters[::-1] * 2)]
    assert names == sorted(set(names))
