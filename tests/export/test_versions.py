from collections import Counter
from itertools import combinations

import pytest

from clozebot.tools import ClozeTest, Item
from clozebot.tools.export.versions import version_b


def keys(test):
    return [item.answer for item in test.gaps]


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_copied_letters_are_wrong_whenever_they_can_be(count):
    for size in range(1, count + 1):
        for right in combinations(range(count), size):
            item = Item(options=tuple("vwxyz"[:count]), answer=right[-1], also_right=right[:-1])
            [moved] = version_b([ClozeTest(id="t", text="___ " * 12, gaps=(item,) * 12)], 0)
            for new in moved.gaps:
                assert new.key == item.key
                assert {new.options[place] for place in new.also_right} == {item.options[p] for p in right[:-1]}
                assert sum(map(new.accepts, right)) == max(0, 2 * size - count)


def test_letters_are_balanced_and_follow_no_rule(largest):
    [moved] = version_b([largest], 0)
    counts = Counter(keys(moved)).values()
    assert max(counts) - min(counts) <= 4
    assert not any(a == b == c for a, b, c in zip(keys(moved), keys(moved)[1:], keys(moved)[2:], strict=False))
    pairs = Counter(zip(keys(largest), keys(moved), strict=True))
    assert len(pairs) == 12
    assert min(pairs.values()) > 20


def test_the_seed_settles_the_order(story):
    assert version_b([story], 3) == version_b([story], 3) != version_b([story], 4)
