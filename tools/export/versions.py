"""Version B: the same test, with its options moved so that letters copied from version A are wrong."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import permutations

from clozebot.tools.cloze import ClozeTest, Item

Order = tuple[int, ...]
"""For each new place, the option's place in version A."""

# Stricter balance would let a student work out a letter from those before it.
_ALLOWED_LEAD = 1


def version_b(tests: Sequence[ClozeTest], seed: int) -> list[ClozeTest]:
    rng = random.Random(f"{seed} {tests[0].text}")  # with the seed alone, every test would be moved alike
    used: Counter[int] = Counter()
    keys: list[int] = []

    def moved(item: Item) -> Item:
        orders = _best_orders(len(item.options), item.key_place, item.also_right)
        places = [place for place in orders if keys[-2:] != [place, place]] or list(orders)
        fewest = min(used[place] for place in places)
        key = rng.choice([place for place in places if used[place] <= fewest + _ALLOWED_LEAD])
        used[key] += 1
        keys.append(key)
        order = rng.choice(orders[key])
        also_right = tuple(sorted(map(order.index, item.also_right)))
        return Item(options=tuple(item.options[old] for old in order), answer=key, also_right=also_right)

    return [test.model_copy(update={"gaps": tuple(map(moved, test.gaps))}) for test in tests]


@cache
def _best_orders(count: int, key: int, also_right: tuple[int, ...]) -> dict[int, list[Order]]:
    """The orders in which copying pays least, by the key's new place."""
    right = {key, *also_right}

    def gain(order: Order) -> tuple[int, bool, int]:
        unmoved = sum(new == old for new, old in enumerate(order))
        return sum(order[place] in right for place in right), order[key] in right, unmoved

    orders = list(permutations(range(count)))
    least = min(map(gain, orders))
    best: dict[int, list[Order]] = {}
    for order in orders:
        if gain(order) == least:
            best.setdefault(order.index(key), []).append(order)
    return best
