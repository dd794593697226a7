"""Telling a teacher, in plain words, which items deserve a second look."""

from clozebot.tools.cloze import ClozeTest, Item
from clozebot.tools.generate.candidate import Plan
from clozebot.tools.generate.lexicon import is_known, may_follow

HIDES_A_CLUE = "It hides a word in the clue of another gap."
_RISK_WORTH_A_LOOK = 0.04
_SURE_OF_LONG_FROM = 0.6
_MAY_BE_RIGHT = "“{}” may be right too."


def doubts_about(plan: Plan, title: str) -> tuple[str, ...]:
    site, forecast = plan.site, plan.forecast
    doubts = []
    if forecast.risk >= _RISK_WORTH_A_LOOK:
        doubts.append(_MAY_BE_RIGHT.format(site.as_option(plan.item.words[int(forecast.risks.argmax())])))
    if site.is_shown_in(title):
        doubts.append("The title shows the answer.")
    elif forecast.category.is_matching:
        doubts.append("The text shows the answer elsewhere.")
    elif forecast.category.is_long and forecast.long_chance < _SURE_OF_LONG_FROM:
        doubts.append("It may not need the rest of the passage.")
    return tuple(doubts)


def doubts_of(judged: Item) -> tuple[str, ...]:
    """A judge's findings, as doubts."""
    doubts = [_MAY_BE_RIGHT.format(judged.options[place]) for place in judged.also_right]
    if judged.category and judged.category.is_unsolvable:
        doubts.append("The passage may not settle it.")
    return tuple(doubts)


def slips_in(test: ClozeTest, gap: int, place: int) -> tuple[str, ...]:
    """What would let a student strike out a typed option, or learn another gap's key from it."""
    word = test.gaps[gap].options[place]
    article = "".join(test.text[: test.gap_spans[gap].start].lower().split()[-1:])
    checks = {
        f"“{word}” does not go with “{article}”.": not may_follow(article, word.lower()),
        f"“{word}” may be misspelt.": not is_known(word),
        f"“{word}” is the key of another gap.": word.lower() in (item.key.lower() for item in test.gaps),
    }
    return tuple(slip for slip, holds in checks.items() if holds)
