"""Random tests, typed in random styles, read back as they were meant."""

import random

import pytest

from clozebot.tools.cloze import Category, ClozeTest, Item
from clozebot.tools.formats.cloze_tests import looks_like_test, parse_tests
from clozebot.tools.formats.plain_text import as_text
from typist import GAPPED, OPTIONS, PLAIN, Style, meaning, type_out


def random_item(rng):
    options = rng.sample(OPTIONS, rng.choice([3, 4, 4, 5]))
    return Item(options=options, answer=rng.randrange(len(options)))


def random_passage(rng):
    sentences = rng.sample(GAPPED, rng.randint(3, len(GAPPED)))
    paragraphs = [f"{rng.choice(PLAIN)} {' '.join(sentences[n : n + 3])}" for n in range(0, len(sentences), 3)]
    return ClozeTest(id="test", text="\n\n".join(paragraphs), gaps=[random_item(rng) for _ in sentences])


@pytest.mark.parametrize("seed", range(4))
def test_passages_read_back(seed):
    rng = random.Random(seed)
    for _ in range(100):
        test, style = random_passage(rng), Style.pick(rng, ["after", "after", "paragraphs", "inline"])
        typed = type_out([test], style)
        (read,) = parse_tests(typed)
        assert meaning([read]) == meaning([test], style), typed
        assert (read.first_number, read.title) == (style.first, "The Ferry" * ("Ferry" in style.head)), typed
        assert style.width or read.text == test.text, typed
        assert looks_like_test(typed), typed


@pytest.mark.parametrize("seed", range(2))
def test_questions_read_back(seed):
    rng = random.Random(seed)
    for _ in range(100):
        tests = [
            ClozeTest(id="q", text=text, gaps=[random_item(rng)]) for text in rng.sample(GAPPED, rng.randint(2, 7))
        ]
        style = Style.pick(rng, ["questions"])
        typed = type_out(tests, style)
        read = parse_tests(typed)
        assert meaning(read) == meaning(tests, style), typed
        assert [test.id for test in read] == [f"test-{style.first + n}" for n in range(len(tests))], typed


def test_our_own_printed_tests_read_back():
    rng = random.Random(0)
    for _ in range(40):
        tests = [random_passage(rng) for _ in range(rng.choice([1, 1, 3]))]
        notes = {"category": rng.choice(list(Category)), "clue": rng.choice(PLAIN), "second_clue": "Room 2. Deck (3)"}
        noted = [
            test.model_copy(update={"title": "The Ferry", "gaps": [i.model_copy(update=notes) for i in test.gaps]})
            for test in tests
        ]
        printed = "\n\n".join(map(as_text, noted))
        read = parse_tests(printed)
        assert meaning(read) == meaning(tests), printed
        assert {test.title for test in read} == {"The Ferry"}
        if len(tests) == 1:
            untitled = " ".join(printed.removeprefix("The Ferry").split())
            assert meaning(parse_tests(untitled)) == meaning(tests), untitled
