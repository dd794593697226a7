"""The tests that every format has to carry, and what a reader should find in them."""

import random
from importlib.resources import files

import pytest

from clozebot.tools import ClozeTest, Item, parse_tests, read_tests

STARTERS = read_tests(str(files("clozebot.bot.library") / "data" / "starter-tests.jsonl"))

AWKWARD = ClozeTest(
    id="awkward",
    title="Zoë's <café> & {co}::bar [gap21]",
    text='She said "it ___ work" & left <b>early</b> &amp; quietly: {1:MC:=a~b} {#1} {{c2::no}} [gap22] [sic].\n\n'
    "Ζωή and Женя wrote ___ in Łódź, ]]> [sound:x.mp3] [$]x[/$] C:\\new.\nThen ___ came, and ___ too.",
    first_number=21,
    gaps=(
        Item(options=("won't", "can’t", "isn't", "R&D"), answer=1, also_right=(3,), clue="left <b>early</b>"),
        Item(options=("naïve", "привет", "a<b", "<i>x</i>", "&lt;"), answer=3),
        Item(options=("=1", "%50%x", "a~b", "C#", "end\\"), answer=4, also_right=(2,)),
        Item(options=("{a}}", "b::c:"), answer=0),
    ),
)

QUESTIONS = parse_tests(
    "7. We have lived here ___ May.\n(a) for (b) since (c) during\nAnswer: b\n\n"
    "8. ___ of the two keys fits.\n(a) Neither (b) Every (c) Both (d) All\nAnswer: a\n"
)


def _largest():
    """500 gaps in nearly 6,000 words."""
    rng = random.Random(1)
    words = sorted({word for test in STARTERS for word in test.passage.split() if word.isalpha() and word.islower()})
    sentences = [f"The {' '.join(rng.sample(words, 5))} ___ {' '.join(rng.sample(words, 4))}." for _ in range(500)]
    text = "\n\n".join(" ".join(sentences[start : start + 25]) for start in range(0, 500, 25))
    gaps = [
        Item(options=tuple(rng.sample(words, 4)), answer=rng.randrange(4), clue=sentences[-1 - place].split(" ___")[0])
        for place in range(500)
    ]
    return ClozeTest(id="largest", title="The Long One", text=text, gaps=tuple(gaps))


CASES = {
    "ordinary": STARTERS[:1],
    "awkward": [AWKWARD],
    "questions": QUESTIONS,
    "mixed": [STARTERS[1], *QUESTIONS, AWKWARD],
    "largest": [_largest()],
}


@pytest.fixture(params=CASES)
def tests(request):
    return CASES[request.param]


@pytest.fixture
def expected_gaps(tests):
    """Each gap's number, its options, and those that are right."""
    return [
        (number, list(item.options), {item.options[place] for place in (item.answer, *item.also_right)})
        for test in tests
        for number, item in enumerate(test.gaps, test.first_number)
    ]


@pytest.fixture
def starters():
    return STARTERS


@pytest.fixture
def story():
    return STARTERS[0]


@pytest.fixture
def awkward():
    return AWKWARD


@pytest.fixture
def largest():
    return CASES["largest"][0]


@pytest.fixture
def shown():
    """The words that a browser shows for some HTML."""
    from lxml import html

    def words(markup):
        root = html.fragment_fromstring(markup, create_parent="div")
        for element in root.iter("p", "h3", "br", "hr"):
            element.tail = " " + (element.tail or "")
        return " ".join(root.text_content().split())

    return words


@pytest.fixture
def numbered_text():
    """A test's title and text on one line, with `(n) ___` at each gap."""

    def words(test):
        first, *rest = test.text.split("___")
        text = first + "".join(f"({number}) ___{after}" for number, after in enumerate(rest, test.first_number))
        return " ".join(f"{test.title} {text}".split())

    return words
