import pytest

from clozebot.bot.library import demo_passage
from clozebot.tools import Category, ClozeTest, Item, assess_passage, describe_suitability
from clozebot.tools.cloze import GAP
from clozebot.tools.generate.suitability import suitability_of


def sentence(number, word="rain"):
    return f"On day {number} of the long walk the {word} fell."


def numbered_test(length, gaps):
    """`gaps` gives, for a sentence's number, its item's confidence and the number of its clue."""
    items = [
        Item(
            options=("rain", "price"),
            answer=0,
            category=Category.INFERENCE_PROBABLE,
            confidence=confidence,
            clue=sentence(clue),
        )
        for confidence, clue in gaps.values()
    ]
    text = " ".join(sentence(number, GAP if number in gaps else "rain") for number in range(length))
    return ClozeTest(id="walk", text=text, gaps=items)


def test_a_short_passage_has_its_strong_items_counted_and_no_excerpt():
    found = suitability_of(numbered_test(20, {3: (0.9, 2), 8: (0.69, 7), 12: (0.7, 11)}), 5)
    assert (found.strong_items, found.words, found.excerpt) == (2, 200, "")
    assert "poorly" in describe_suitability(found)


def test_the_best_excerpt_holds_its_items_with_their_clues():
    clues_far_off = dict.fromkeys((5, 7, 9, 11), (0.9, 99))
    found = suitability_of(numbered_test(100, clues_far_off | {52: (0.9, 50), 60: (0.9, 59), 78: (0.9, 79)}), 25)
    assert found.excerpt == " ".join(map(sentence, range(50, 80)))
    assert (found.strong_items, found.strong_in_excerpt) == (7, 3)


@pytest.mark.models
def test_a_story_gives_strong_items_and_a_text_with_nothing_to_ask_gives_none():
    assert assess_passage(demo_passage()).strong_items >= 3
    assert assess_passage("It is what it is, and so it is. " * 8).strong_items == 0
