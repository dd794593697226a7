"""Target words, levels, numbers of options and the exam mix."""

from collections import Counter

import pytest

from clozebot.bot.library import demo_passage
from clozebot.tools import Category, InputError, Passage, describe, generate_cloze, hard_words
from clozebot.tools.generate.wishes import parse_wishes
from item_rules import check_test

UNIT = (
    "Rosa wanted a bicycle more than anything. Her father was reluctant to buy one, because the family had little "
    "money. They could not afford even an old one. So she looked for a job in every shop in town. Each owner said no, "
    "and she nearly gave up. Eventually, the baker let her sweep his floor. By June she was riding to school."
)


@pytest.mark.parametrize("words", ["Give  up, afford;afford,", ["give up", " “Afford” "], "give up\nafford."])
def test_target_words_are_read_however_they_are_typed(words):
    assert parse_wishes(words).words == ("give up", "afford")


@pytest.mark.parametrize(
    ("wish", "reason"),
    [
        ({"options": 2}, "from 3 to 5"),
        ({"options": 6}, "from 3 to 5"),
        ({"mix": "short"}, "long or exam"),
        ({"words": "x" * 41}, "with commas"),
        ({"words": "job, floor", "count": 1}, "2 target words"),
        ({"words": "job", "method": "ratio"}, "Only the long method"),
    ],
)
def test_a_wish_that_cannot_be_met_is_refused(wish, reason):
    with pytest.raises(InputError, match=reason):
        generate_cloze(UNIT, **wish)


def test_hard_words_leave_out_names_easy_words_and_repeats():
    text = "Zanele was reluctant. She didn't go to Oslo, and stayed reluctant. Meticulous people like cats."
    assert [word for word, _ in hard_words(text, "b1")] == ["reluctant", "meticulous"]
    assert hard_words(text, "C2") == hard_words("Say hello and goodbye in the dining room.", "B1") == []


@pytest.mark.models
def test_target_words_become_the_gaps_and_an_absent_one_is_named():
    test = generate_cloze(UNIT, words="reluctant, afford, give up, eventually, umbrella", options=3)
    assert [item.key for item in test.gaps] == ["reluctant", "afford", "gave up", "Eventually"]
    assert all(len(set(item.options)) == 3 for item in test.gaps) and test.passage == UNIT
    assert all(option.endswith(" up") for option in test.gaps[2].options)
    assert "Not in the passage: umbrella." in describe(test) and "could be made sound" not in describe(test)


@pytest.mark.models
def test_a_count_fills_the_test_up_around_a_target_word_even_one_in_the_title():
    test = generate_cloze(Passage(title="The Bakers' Help", text=UNIT), 3, words=["baker"])
    [target] = [item for item in test.gaps if item.key == "baker"]
    assert len(test.gaps) == 3 and "The title shows the answer." in target.doubts


@pytest.mark.models
def test_the_exam_mix_has_all_three_types():
    test = generate_cloze(demo_passage(), 8, mix="exam")
    check_test(test)
    types = Counter("long" if item.is_long else item.category for item in test.gaps)
    assert min(types["long"], types[Category.SHORT], types[Category.GRAMMAR]) >= 2
