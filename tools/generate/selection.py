"""Choosing gaps as a set: varied, apart, and leaving each other's clues alone."""

from collections import Counter
from collections.abc import Sequence

from clozebot.tools.generate.candidate import Plan
from clozebot.tools.generate.closed_sets import Family
from clozebot.tools.generate.sites import Site

_MIN_TOKENS_APART = 6
# A text has few pronouns and connectives, and uses them again and again. Far apart, one says nothing of the other.
_MIN_TOKENS_BETWEEN_SAME = 120
_MIN_TOKENS_BETWEEN_ALIKE = 50  # such as "he" and "his", or "but" and "however"
# The most of a test that each may take while others are at hand. Pronouns and connectives are nearly always Long,
# so without a limit they would crowd out the vocabulary.
_FAMILY_SHARES: dict[str, float] = {Family.REFERENCE: 0.4, Family.CONNECTIVE: 0.3, Family.POLARITY: 0.3}
_SHARES = {
    "long": _FAMILY_SHARES,
    "exam": {**dict.fromkeys(_FAMILY_SHARES, 0.15), "needs the passage": 0.4, "vocabulary": 0.35, "grammar": 0.25},
}


def limits(mix: str, count: int) -> dict[str, int]:
    return {name: max(1, round(share * count)) for name, share in _SHARES[mix].items()}


def rations(plan: Plan) -> set[str]:
    """The limits that an item counts against."""
    if plan.site.family is Family.GRAMMAR:
        return {"grammar"}
    return {plan.site.family, "needs the passage" if plan.forecast.category.is_long else "vocabulary"}


def is_within(allowed: dict[str, int], used: Counter[str], plan: Plan) -> bool:
    """Whether one more such item would keep to the limits."""
    return all(used[name] < allowed[name] for name in rations(plan) if name in allowed)


def fill(chosen: Sequence[Plan], waiting: Sequence[Plan], count: int, mix: str) -> list[Plan]:
    """Add to `chosen` from `waiting`, which is best first. The limits give way before the test comes up short."""
    chosen = list(chosen)
    used = Counter(name for plan in chosen for name in rations(plan))
    for allowed in (limits(mix, count), {}):
        for plan in waiting:
            if len(chosen) >= count:
                break
            has_room = plan.site.target or is_within(allowed, used, plan)
            if has_room and all(fit_together(plan.site, other.site) for other in chosen):
                chosen.append(plan)
                used.update(rations(plan))
    return sorted(chosen, key=lambda plan: plan.site.span)


def fit_together(a: Site, b: Site) -> bool:
    """Whether two gaps can stand in one test without cueing or starving each other."""
    distance = abs(a.token.i - b.token.i)
    if a.target and b.target:
        return a.target != b.target and not a.gap.overlaps(b.gap)
    if distance < _MIN_TOKENS_APART:
        return False
    if not (a.is_content or b.is_content):
        is_alike = a.lemma == b.lemma or not a.roots.isdisjoint(b.roots)
        is_same = a.key.lower() == b.key.lower()
        return distance >= (_MIN_TOKENS_BETWEEN_SAME if is_same else _MIN_TOKENS_BETWEEN_ALIKE * is_alike)
    return a.roots.isdisjoint(b.roots) and b.token not in a.echoes
