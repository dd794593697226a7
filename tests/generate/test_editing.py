"""Changing one item of a test."""

import pytest

from clozebot.tools import ClozeTest, InputError, Item, add_gap, drop_gap, replace_distractor, suggest_distractors

TEST = ClozeTest(
    id="rosa",
    text=(
        "Rosa had not eaten anything since the day before. By noon she was very ___. She stopped outside the bakery "
        "and counted her coins. There were only two. The baker saw her and gave her an ___ for nothing. Rosa was so "
        "___ that she thanked him three times."
    ),
    gaps=(
        Item(options=("hungry", "proud", "late", "warm"), answer=0),
        Item(options=("engine", "apple", "island", "army"), answer=1),
        Item(options=("angry", "bored", "happy", "ill"), answer=2, also_right=(3,)),
    ),
    requested=3,
)


def test_dropping_a_gap_puts_its_key_back():
    dropped = drop_gap(TEST, 1)
    assert dropped.passage == TEST.passage and dropped.gaps == TEST.gaps[::2] and dropped.requested == 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda: drop_gap(TEST, 3), "no such gap"),
        (lambda: drop_gap(TEST, -1), "no such gap"),
        (lambda: replace_distractor(TEST, 0, 0, "cold"), "is the key"),
        (lambda: replace_distractor(TEST, 0, 4, "cold"), "no such option"),
        (lambda: replace_distractor(TEST, 0, 1, " Hungry "), "an option already"),
        (lambda: replace_distractor(TEST, 0, 1, "  "), "a word or a phrase"),
        (lambda: replace_distractor(TEST, 0, 1, "a ___ b"), "a word or a phrase"),
        (lambda: add_gap(TEST, "coins, baker"), "one word or phrase"),
    ],
)
def test_a_slip_is_refused_before_any_model_loads(change, reason):
    with pytest.raises(InputError, match=reason):
        change()


@pytest.mark.models
def test_a_typed_synonym_is_doubted_but_not_marked_right_and_other_items_stay():
    edited = replace_distractor(TEST, 2, 3, "Glad")
    item = edited.gaps[2]
    assert item.options == ("angry", "bored", "happy", "glad") and item.also_right == ()
    assert "“glad” may be right too." in item.doubts and edited.gaps[:2] == TEST.gaps[:2]


@pytest.mark.models
def test_a_typed_word_is_checked_for_its_article_and_its_spelling():
    assert {"“bananna” does not go with “an”.", "“bananna” may be misspelt."} <= set(
        replace_distractor(TEST, 1, 0, "bananna").gaps[1].doubts
    )


@pytest.mark.models
def test_suggestions_are_new_and_wrong():
    words = suggest_distractors(TEST, 0)
    assert 1 <= len(words) <= 5 and set(words).isdisjoint({*TEST.gaps[0].options, "happy", "starving"})


@pytest.mark.models
def test_an_added_gap_takes_its_place_among_the_others():
    added = add_gap(TEST, "coin")
    assert [item.key for item in added.gaps] == ["hungry", "coins", "apple", "happy"]
    assert drop_gap(added, 1) == TEST and added.gaps[1].confidence


@pytest.mark.models
@pytest.mark.parametrize(
    ("word", "reason"), [("zebra", "not in the passage"), ("hungry", "a gap already"), ("Rosa", "No gap could be made")]
)
def test_a_gap_that_cannot_be_added_says_why(word, reason):
    with pytest.raises(InputError, match=reason):
        add_gap(TEST, word)
