import subprocess
import sys

import pytest

from clozebot.tools import ClozeTest, InputError, Item
from clozebot.tools.export import FORMATS, export_tests
from clozebot.tools.export.preparing import prepared

KEYED, UNKEYED = Item(options=("a", "b"), answer=0), Item(options=("a", "b"))


def made_of(*items, **fields):
    return ClozeTest(**{"id": "t", "text": "Go" + " ___" * len(items), "gaps": items} | fields)


def test_names_and_which_files_show_answers(story):
    assert [(file.name, file.is_key) for to in FORMATS for file in export_tests(story, to)] == [
        ("soup-for-dad-A.pdf", False),
        ("soup-for-dad-B.pdf", False),
        ("soup-for-dad-key.pdf", True),
        ("soup-for-dad-A.docx", False),
        ("soup-for-dad-B.docx", False),
        ("soup-for-dad-key.docx", True),
        ("soup-for-dad-moodle.xml", True),
        ("soup-for-dad-canvas.zip", True),
        ("soup-for-dad-anki.apkg", True),
    ]


@pytest.mark.parametrize(("title", "stem"), [("../Zoë's: day?", "zoes-day"), ("猫", "cloze-test"), ("", "cloze-test")])
def test_a_title_makes_a_safe_name(title, stem):
    assert export_tests(made_of(KEYED, title=title), "moodle")[0].name == f"{stem}-moodle.xml"


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "no test"),
        (made_of(), "This test has no gaps"),
        (made_of(UNKEYED), "This test has no key. Add one"),
        ([made_of(KEYED), made_of(KEYED, UNKEYED, first_number=7)], "Test 2 of 2 has no key for gap 8"),
        (made_of(Item(options=("a", " "), answer=0)), "is empty"),
        (made_of(Item(options=("a", "\0"), answer=0)), "control characters"),
    ],
)
def test_refusals(given, message, to):
    with pytest.raises(InputError, match=message):
        export_tests(given, to)


def test_an_unknown_format_is_refused(story):
    with pytest.raises(InputError, match="pdf, docx, moodle, canvas, anki"):
        export_tests(story, "kahoot")


@pytest.mark.parametrize("to", FORMATS)
def test_control_characters_and_the_longest_title_break_no_format(to):
    item = Item(options=("a\x1f\nb", "c\uffff"), answer=0, clue="x\x0b")
    test = made_of(item, text="One_\0__ \x1b two\r\n\r\n\r\n\t___ \x0c" + "w" * 500, title="T\0 " * 133)
    assert all(file.content for file in export_tests(test, to))
    [ready] = prepared([test])
    assert (ready.text, ready.gaps[0].options) == ("One_ __ two\n\n___ " + "w" * 500, ("a b", "c"))


def test_a_terminals_colour_codes_go_whole():
    [ready] = prepared([made_of(Item(options=("a", "b"), answer=0), title="\x1b[1;32mRoof Bees\x1b[0m")])
    assert ready.title == "Roof Bees"


def test_an_option_worded_like_the_key_is_right_too():
    [ready] = prepared([made_of(Item(options=("café", "tea", "cafe\u0301"), answer=0, also_right=(0,)))])
    assert ready.gaps[0].also_right == (2,)


def test_heavy_libraries_load_only_when_a_format_needs_them():
    code = """
import sys
import clozebot.bot.cli.export
from clozebot.tools import parse_tests
from clozebot.tools.export import FORMATS, export_tests
print(*{"reportlab", "docx", "genanki", "lxml", "PIL"} & sys.modules.keys(), end="")
for to in FORMATS:
    export_tests(parse_tests("It is ___.\\nA. late B. blue C. tall\\nAnswer: A"), to)
print(*{"torch", "spacy", "transformers", "matplotlib"} & sys.modules.keys(), end="")
"""
    assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout == ""
