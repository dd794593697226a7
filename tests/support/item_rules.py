"""The item-writing rules, checked on a finished test by other means than the generator's where there are any."""

import re
from collections import Counter
from itertools import combinations, groupby

import lemminflect

from clozebot.tools import Category
from clozebot.tools.generate.closed_sets import CLOSED_SETS
from clozebot.tools.generate.lexicon import is_blocked, relations


def forms(word):
    return {word, *(lemma for found in lemminflect.getAllLemmas(word).values() for lemma in found)}


def is_closed(options):
    """Whether they are pronouns, connectives or the like, which every passage shows anyway."""
    return any(all(option.lower() in closed.groups for option in options) for closed in CLOSED_SETS.values())


def check_test(test):
    passage, spans = test.passage, test.key_spans
    visible = {form for word in re.findall(r"[a-z]+", test.text.lower()) for form in forms(word)}
    keys = [item.key.lower() for item in test.gaps]
    for item, span in zip(test.gaps, spans, strict=True):
        distractors = [option.lower() for option in item.options if option != item.key]
        assert len(set(distractors)) == 3 and item.also_right == ()
        assert len({option[0].isupper() for option in item.options}) == 1, item
        assert all(re.fullmatch(r"[a-z ]+", word) and not is_blocked(word) for word in distractors), item
        assert len(item.key) <= 1.5 * sum(map(len, distractors)) / 3, item
        assert " " not in item.key or any(" " in word for word in distractors), item
        if passage[: span.start].endswith(" an "):
            assert all(word[0] in "aeiouh" for word in distractors), item
        if passage[: span.start].endswith(" a "):
            assert all(word[0] not in "ai" for word in distractors), item
        assert item.clues and all(clue in passage for clue in item.clues), item
        if item.is_long:
            assert all(clue in passage[: span.start] or clue in passage[span.end :] for clue in item.clues), item
        if is_closed(item.options) or item.category is Category.GRAMMAR:
            continue
        assert not set(distractors) & set(keys) and keys.count(item.key.lower()) == 1, item
        for first, second in combinations(item.options, 2):
            assert second not in set().union(*(relations(first, pos).synonyms for pos in ("ADJ", "ADV"))), item
        if item.key.lower() in visible and not any(forms(word) & visible for word in distractors):
            assert item.category in (Category.MATCHING_PROBABLE, Category.MATCHING_AMBIGUOUS), item

    for (first, key), (second, other) in combinations(zip(spans, keys, strict=True), 2):
        assert key != other or len(passage[first.end : second.start].split()) > 80, "one key twice, close by"
    between = [re.findall(r"\w+|[^\w\s]", part) for part in test.text.split("___")[1:-1]]
    assert all(len(tokens) >= 3 for tokens in between), "gaps side by side"
    letters = [item.answer for item in test.gaps]
    counts = Counter(letters)
    assert max(counts.values(), default=0) - min(counts[letter] for letter in range(4)) <= 1
    assert all(len(list(run)) <= 2 for _, run in groupby(letters))
