"""A typed test reads back as it was meant, or is refused with its line. It never gets a wrong key."""

import re

from hypothesis import assume, event, given, note
from hypothesis import strategies as st

from clozebot.tools import ClozeTest, InputError, Item, parse_test_file, parse_tests
from clozebot.tools.formats.cloze_tests import looks_like_test
from typist import GAPPED, KEY_STYLES, OPTIONS, PLAIN, RARER_KEY_STYLES, Style, meaning, type_out

# Each of these could pass for a letter, a number, a heading or another option.
AWKWARD = [
    *("A", "b", "c", "1", "2", "3", "22", "2.5", "1990", "10:30", "1st", "$5", "Polish", "polish", "its", "it's"),
    *("Answer", "answers", "Key", "correct", "right", "Note", "Name", "No", "e-mail", "a lot", "A few", "a bee"),
    *("2 days", "Mr. Lee", "U.S.", "however,", "yes, please", "is; are", "and/or", "B vitamins", "C major"),
]
MARKUP = [
    *("___", "(1)", "1. ", "2. ", "3) ", "A. ", "B. ", "C. ", "D) ", "(a)", "(b)", "(c)", "*", "✓", "(", ")", "[", "]"),
    *("Answers: ", "Answer: ", "Key\n", "1-3 ", "ABC", "B", "cat", "The dog ", ". ", "...", "/", "\n", "\n\n", "\t"),
]
options = st.lists(st.sampled_from(OPTIONS + AWKWARD), min_size=3, max_size=5, unique=True)
items = options.flatmap(lambda row: st.builds(Item, options=st.just(row), answer=st.integers(0, len(row) - 1)))


@st.composite
def typed_tests(draw):
    """Some tests, the style that they are typed in, and the typed text."""
    layouts = ["after", "paragraphs", "inline", "questions"]
    style = Style.pick(draw(st.randoms()), layouts, KEY_STYLES + RARER_KEY_STYLES)
    sentences = draw(st.lists(st.sampled_from(GAPPED), min_size=2, max_size=6, unique=True))
    gaps = [draw(items) for _ in sentences]
    if style.layout == "questions":
        tests = [ClozeTest(id="q", text=text, gaps=[item]) for text, item in zip(sentences, gaps, strict=True)]
    else:
        paragraphs = [
            " ".join([draw(st.sampled_from(PLAIN)), *part]) for part in (sentences[:3], sentences[3:]) if part
        ]
        tests = [ClozeTest(id="test", text="\n\n".join(paragraphs), gaps=gaps)]
    typed = type_out(tests, style)
    # Where no sentence shows that the text is wrapped, the "York" of a last option passes for a remark.
    assume(style.width <= 0 or re.search(r"[a-z]\n[a-z]{2}", typed))
    return tests, style, typed


def read_or_refuse(typed):
    note(typed)
    try:
        return parse_tests(typed)
    except InputError as error:
        assert re.fullmatch(r"(line \d+, at|No gaps or options|The test is empty\.) [^\n]+", str(error))
        event("refused")
        return None


@given(typed_tests())
def test_a_test_reads_back_the_same_or_is_refused_with_its_line(drawn):
    tests, style, typed = drawn
    if read := read_or_refuse(typed):
        assert meaning(read) == meaning(tests, style)


@given(typed_tests(), st.data())
def test_a_lost_or_doubled_line_never_moves_a_key(drawn, data):
    tests, _, typed = drawn
    lines = typed.split("\n")
    place = data.draw(st.integers(0, len(lines) - 1))
    lines[place : place + 1] = [lines[place]] * data.draw(st.sampled_from([0, 2]))
    meant = {(item.options, item.answer) for test in tests for item in test.gaps}
    for test in read_or_refuse("\n".join(lines)) or []:
        for item in test.gaps:
            assert item.answer is None or item.options not in dict(meant) or (item.options, item.answer) in meant


@given(typed_tests(), st.sampled_from(["\r\n", "\r"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_a_file_reads_as_the_pasted_text(drawn, line_end, encoding):
    *_, typed = drawn
    if pasted := read_or_refuse(typed):
        assert parse_test_file(typed.replace("\n", line_end).encode(encoding), "test.txt") == pasted


@given(st.lists(st.sampled_from(MARKUP) | st.text(max_size=2), min_size=5, max_size=60).map("".join))
def test_any_text_gives_tests_or_a_refusal_of_one_line(text):
    looks_like_test(text)
    try:
        assert all(test.gaps for test in parse_tests(text))
    except InputError as error:
        assert len(str(error).splitlines()) == 1
