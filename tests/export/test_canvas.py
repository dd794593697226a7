"""Reads the package by the rules of Canvas's importer, and checks it against the QTI 1.2 DTD."""

import io
import os
import re
import zipfile
from pathlib import Path

import pytest
from lxml import etree

from clozebot.tools import ClozeTest, InputError, Item
from clozebot.tools.export import export_tests

BLANK = re.compile(r"\[([A-Za-z0-9_.-]+)\]")
MAX_QUESTION_CHARACTERS = 16_384
MAX_UNPACKING_RATIO = 100


def quiz(tests):
    """The file that the manifest names, without its namespace."""
    [file] = export_tests(tests, "canvas")
    with zipfile.ZipFile(io.BytesIO(file.content)) as package:
        assert sum(member.file_size for member in package.infolist()) < MAX_UNPACKING_RATIO * len(file.content)
        [link] = etree.fromstring(package.read("imsmanifest.xml")).findall(".//{*}resource[@type='imsqti_xmlv1p2']/*")
        declaration = b' xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2"'
        source = package.read(link.get("href"))
    assert declaration in source
    return etree.fromstring(source.replace(declaration, b""))


def text_of(item):
    return item.findtext("presentation/material/mattext[@texttype='text/html']")


def fields_of(item):
    return [(field[0].text, field[1].text) for field in item.iter("qtimetadatafield")]


def gaps_of(item):
    right = {
        (test.get("respident"), test.text)
        for test in item.xpath("resprocessing/respcondition[setvar[@varname='SCORE'][@action='Add']]//varequal")
    }
    for number, blank in re.findall(rf"\((\d+)\)&nbsp;{BLANK.pattern}", text_of(item)):
        response = item.find(f"presentation/response_lid[@ident='response_{blank}']")
        assert response.findtext("material/mattext") == blank
        options = {label.get("ident"): label.findtext("material/mattext") for label in response.iter("response_label")}
        keys = {options[ident] for owner, ident in right if owner == response.get("ident")}
        yield int(number), list(options.values()), keys


def test_every_option_and_key_arrives(tests, expected_gaps):
    items = quiz(tests).findall("assessment/section/item")
    assert [gap for item in items for gap in gaps_of(item)] == expected_gaps
    assert len({item.get("ident") for item in items}) == len(items)
    for item in items:
        count = len(item.findall(".//response_lid"))
        assert fields_of(item) == [("question_type", "multiple_dropdowns_question"), ("points_possible", str(count))]
        assert len(BLANK.findall(text_of(item))) == count
        idents = [int(label.get("ident")) for label in item.iter("response_label")]
        assert len(set(idents)) == len(idents)


def test_the_passage_arrives_in_parts_that_canvas_keeps(tests, shown, numbered_text):
    texts = [text_of(item) for item in quiz(tests).iter("item")]
    assert max(map(len, texts)) <= MAX_QUESTION_CHARACTERS
    assert shown(BLANK.sub("___", "".join(texts))) == " ".join(map(numbered_text, tests))


def test_a_perfect_answer_scores_100_under_the_standard(story):
    conditions = list(quiz(story).iter("respcondition"))
    assert {condition.get("continue") for condition in conditions} == {"Yes"}
    assert sum(float(condition.findtext("setvar")) for condition in conditions) == pytest.approx(100, abs=0.01)


@pytest.fixture
def late_gap():
    text = "Salt & pepper stood on the long kitchen table. " * 500 + "It was ___."
    return ClozeTest(id="late", text=text, gaps=(Item(options=("late", "blue"), answer=0),))


def test_a_part_with_no_gap_is_only_text(late_gap):
    kinds = [dict(fields_of(item))["question_type"] for item in quiz(late_gap).iter("item")]
    assert kinds == ["text_only_question", "multiple_dropdowns_question"]


def test_different_tests_with_one_id_do_not_replace_each_other(starters):
    one, other = (quiz(test.model_copy(update={"id": "test"})).find("assessment") for test in starters[:2])
    assert one.get("ident") != other.get("ident")


def test_an_option_that_canvas_would_take_for_a_blank_is_refused():
    test = ClozeTest(id="t", text="It is ___.", gaps=(Item(options=("[gap1]", "b"), answer=0),))
    with pytest.raises(InputError, match="square brackets"):
        export_tests(test, "canvas")


@pytest.mark.skipif(not os.environ.get("CLOZEBOT_TEST_DATA"), reason="CLOZEBOT_TEST_DATA does not name the test data")
def test_the_quiz_is_valid_qti(tests, late_gap):
    dtd = etree.DTD(Path(os.environ["CLOZEBOT_TEST_DATA"], "specs", "qti12", "ims_qtiasiv1p2p1.dtd"))
    dtd.assertValid(quiz([*tests, late_gap]))
