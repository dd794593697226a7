"""Pasted text: what is mended, what is kept and what is refused."""

import sys
import textwrap
import time
import unicodedata

import pytest

from clozebot.tools.errors import InputError
from clozebot.tools.formats.passages import MAX_CHARACTERS, MAX_WORDS, MIN_WORDS, parse_passage

PARAGRAPHS = [
    "Every morning Thandiwe carried fresh bread from the bakery to the little café by the harbour. The owner, "
    "Mr. Okafor, always gave her a coin and a fig. She kept the coins in a blue tin.",
    "“What are you saving for?” he asked one day — and she wouldn’t say. It was a secret that she had not even told "
    "to her brother Sipho, who could never keep quiet.",
    "In spring the tin was full. She bought a small boat, painted it yellow and rowed it across the bay to bring "
    "the bread twice as fast.",
]
TEXT = "\n\n".join(PARAGRAPHS)


def wrapped(width, between="\n\n"):
    return between.join(textwrap.fill(paragraph, width) for paragraph in PARAGRAPHS)


def mended(ending):
    return parse_passage(f"{TEXT}\n\n{ending}").text.removeprefix(f"{TEXT}\n\n")


SAME_TEXT = {
    "clean": TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "bom": "\ufeff" + TEXT,
    "odd spaces": TEXT.replace(" a ", "\xa0a\u2009").replace(". ", ".\t \u3000"),
    "zero width": TEXT.replace("ea", "e\u200ba").replace(" the", " \u2060the"),
    "soft hyphens": TEXT.replace("morning", "morn\xading").replace("harbour", "har\xad\nbour"),
    "decomposed": unicodedata.normalize("NFD", TEXT),
    "controls": TEXT.replace("bread", "\x1b[1;31mbread\x1b[0m\x00").replace("tin", "\x1b]0;hi\x07tin\x7f\u202e"),
    "ligatures": TEXT.replace("fi", "ﬁ"),
    "decoded wrongly once": TEXT.encode().decode("latin-1"),
    "cut apostrophe": TEXT.replace("’", "\x19"),
    "paragraph per line": "\n".join(PARAGRAPHS),
    "many blank lines": "\n \n\n\n".join(PARAGRAPHS) + "\n\n",
    **{f"wrapped at {width}": wrapped(width) for width in range(30, 121, 15)},
    "wrapped without blank lines": wrapped(72, "\n"),
    "each line a paragraph": wrapped(72, "\n").replace("\n", "\n\n"),
    "quoted in an e-mail": textwrap.indent(wrapped(70), "> ", lambda _: True),
    "page break": TEXT.replace("to the little", "to\n\n12\n\f\nthe little"),
    "page number": TEXT.replace("\n\nIn", "\n\nPage 1 of 2\n\nIn"),
    "missing spaces": TEXT.replace(". The", ".The").replace(". She", ".She"),
}


@pytest.mark.parametrize("text", SAME_TEXT.values(), ids=SAME_TEXT)
def test_messy_text_reads_as_the_clean_text(text):
    passage = parse_passage(text)
    assert (passage.title, passage.text) == ("", TEXT)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("an inter-\nnational firm", "an international firm"),
        ("some-\nthing else", "something else"),
        ("a well-\nknown firm", "a well-known firm"),
        ("a long-\nterm plan", "a long-term plan"),
        ("her mother-in-\nlaw", "her mother-in-law"),
        ("a ten-\nyear-old", "a ten-year-old"),
        ("Thandi-\nwe", "Thandiwe"),
        ("a make-\nup box for make-up", "a make-up box for make-up"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("“Where is it?”\nhe asked.", "“Where is it?” he asked."),
        ("she ran—\nand fell", "she ran—and fell"),
        ("She went home.She slept!Then what?I know.", "She went home. She slept! Then what? I know."),
        ('"Go home."She left.', '"Go home." She left.'),
        ('She went home."Hello," she said.', 'She went home. "Hello," she said.'),
        ("“Go home.”She left.“Bye.”", "“Go home.” She left. “Bye.”"),
        ("It was 1990.A year passed.", "It was 1990. A year passed."),
        ("A 👩\u200d🔬 ca\u200dme.", "A 👩\u200d🔬 came."),
        ("Sign ______ or __ here.", "Sign —— or __ here."),
        ("She packed:\n- bread and a bottle of milk\n- figs", "She packed:\n\n- bread and a bottle of milk\n\n- figs"),
    ],
)
def test_mending(typed, expected):
    assert mended(typed) == expected


@pytest.mark.parametrize(
    "word", ["U.S.A.", "example.com", "Amazon.Com", "3.5", "Ph.D", "file.txt", "ASP.NET", "Ann.Lee@example.org"]
)
def test_full_stops_inside_words_stay(word):
    assert mended(f"See {word} now.") == f"See {word} now."


@pytest.mark.parametrize("title", ["The Yellow Boat", "A boat for the bread", "Where Is My Boat?", "Mr. Okafor’s Café"])
@pytest.mark.parametrize("body", [f"\n{TEXT}", TEXT, wrapped(45)])
def test_title_line(title, body):
    passage = parse_passage(f"{title}\n{body}")
    assert (passage.title, passage.text) == (title, TEXT)


@pytest.mark.parametrize("line", ["Dear Sam,", "Hi Sam", "It was late.", "Where is my boat?", "“Come Back Here!”"])
def test_first_line_that_is_no_title(line):
    passage = parse_passage(f"{line}\n{wrapped(72)}")
    assert (passage.title, passage.text) == ("", f"{line}\n\n{TEXT}")


def test_no_second_title_is_taken():
    passage = parse_passage(f"Part One\n\n{TEXT}", passage_id="boat", title=" The\nBoat ")
    assert (passage.id, passage.title, passage.text) == ("boat", "The Boat", f"Part One\n\n{TEXT}")


@pytest.mark.parametrize("ending", ["\xadÃ©-\n'", "Dr. Núñez of t\n\n7\n\nÃ©he Navy", "\x1b\u0301\xadâ€™"])
def test_cleaning_twice_changes_nothing(ending):
    once = parse_passage(f"{TEXT} {ending}")
    assert parse_passage(once.text) == once


def test_a_line_that_ends_in_mr_shows_that_the_text_is_wrapped():
    lines = [
        "By the spring the tin held a hundred coins.",
        "Was it worth the wait? The old owner, Mr.",
        "Okafor, always gave her a coin and a fig.",
        "Her uncle, a retired pilot, had once taught",
        "her to read the tides of the bay at night.",
        "Nobody believed her!",
    ]
    assert parse_passage("\n".join(lines)).text == " ".join(lines)


def test_word_limits_are_inclusive():
    words = TEXT.split()[:MIN_WORDS]
    assert parse_passage(" ".join(words)).text.split() == words
    assert len(parse_passage("The dog ran home. " * (MAX_WORDS // 4)).text.split()) == MAX_WORDS


def test_plain_english_does_not_wait_for_the_language_model(monkeypatch):
    monkeypatch.setitem(sys.modules, "py3langid", None)
    assert parse_passage(TEXT).text == TEXT


def test_english_with_few_common_words_is_still_english():
    text = "Local farmers grow wheat, barley, apples, plums, beans. Heavy spring rain helps young plants grow. " * 3
    assert parse_passage(text).text == text.strip()


REFUSED = {
    "empty": (" \n\u200b", "empty"),
    "short": (" ".join(TEXT.split()[: MIN_WORDS - 1]), "too short"),
    "long": ("The dog ran home. " * (MAX_WORDS // 4) + "Yes.", "too long"),
    "huge": ("a" * 10**7, "too long"),
    "giant word": (f"{TEXT} {'a' * 5000}", "without a space"),
    "French": ("Chaque matin, elle portait du pain frais au petit café du port. " * 5, "English"),
    "Dutch": ("Het was al laat, en hij had de boot die van ons is nog niet gezien. We waren moe. " * 5, "English"),
    "Chinese with some English": (
        "每天早上她把新鲜的面包送到港口旁边的小咖啡馆。" * 9 + " This is the end of it.",
        "English",
    ),
    "Swahili": ("Kila asubuhi alipeleka mkate kwenye mkahawa mdogo karibu na bandari. " * 5, "English"),
    "Chinese": ("每天早上她把新鲜的面包送到港口旁边的小咖啡馆。" * 10, "English"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_passage(text)


@pytest.mark.parametrize(
    "unit", [" ", "\n", "\r", ".", "?", "a-\n", "\xad ", "\x1b]", "\x1b[", "> ", 'ab."Cd', "\u0301"]
)
def test_repetitive_input_is_refused_quickly(unit):
    start = time.process_time()
    with pytest.raises(InputError):
        parse_passage(unit * (MAX_CHARACTERS // len(unit)))
    assert time.process_time() - start < 2
