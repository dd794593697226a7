"""Turning chosen gaps into the test that a student sees."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from clozebot.tools.cloze import ClozeTest, Item, Passage, Span, with_blanks
from clozebot.tools.formats.for_models import plain_for_models
from clozebot.tools.generate.candidate import Plan
from clozebot.tools.generate.clues import find_clues
from clozebot.tools.generate.doubts import doubts_about
from clozebot.tools.generate.key_letters import balanced_positions
from clozebot.tools.generate.long_method import LongMethod
from clozebot.tools.generate.targets import missing_words_note
from clozebot.tools.mlm import Scores


class Draft(NamedTuple):
    """An item whose options have no order yet."""

    key: Span
    distractors: Sequence[str]
    findings: Mapping[str, object] = {}
    """The item's other fields."""

    def item(self, text: str, answer: int, rng: random.Random) -> Item:
        options = rng.sample(self.distractors, len(self.distractors))
        options.insert(answer, self.key.of(text))
        return Item.model_validate({"options": options, "answer": answer, **self.findings})


def assemble(passage: Passage, method: LongMethod, plans: list[Plan], *, requested: int, seed: int) -> ClozeTest:
    """The test of the `long` method, whose items have a category, clues and a confidence."""
    test = lay_out(passage, drafts_of(passage, method, plans), requested=requested, seed=seed)
    note = missing_words_note(method.wishes.words, {plan.site.target for plan in plans}, method.passage)
    # Where only target words were asked for, the note explains any that are missing.
    requested = requested if method.fill else len(plans)
    return test.model_copy(update={"note": note or None, "requested": requested})


def drafts_of(passage: Passage, method: LongMethod, plans: list[Plan]) -> list[Draft]:
    method.progress("Finding the clues", 0)
    attention = method.models.proposer.attention(method.passage.text, [plan.site.span for plan in plans])
    return [_draft(passage, plan, looks) for plan, looks in zip(plans, attention, strict=True)]


def _draft(passage: Passage, plan: Plan, attention: Scores) -> Draft:
    site, forecast = plan.site, plan.forecast
    clue, *second = [span.of(passage.text) for span in find_clues(plan, attention)] or [""]
    findings = {
        "category": forecast.category,
        "clue": clue,
        "second_clue": "".join(second),
        "confidence": round(forecast.confidence, 2),
        "doubts": doubts_about(plan, passage.title),
    }
    return Draft(site.gap, [site.as_option(word) for word in plan.item.words], findings)


def lay_out(passage: Passage, drafts: list[Draft], *, requested: int, seed: int) -> ClozeTest:
    """Blank the keys, which are in reading order, and shuffle each one in among its distractors."""
    # With the seed alone, every test of one length would have the same key letters.
    rng = random.Random(f"{seed} {plain_for_models(passage.text)}")
    answers = balanced_positions(len(drafts), len(drafts[0].distractors) + 1, rng) if drafts else []
    items = tuple(draft.item(passage.text, answer, rng) for draft, answer in zip(drafts, answers, strict=True))
    text = with_blanks(passage.text, [draft.key for draft in drafts])
    return ClozeTest(id=passage.id, title=passage.title, text=text, gaps=items, requested=requested)
