"""The checked pipeline, with the real generator and a scripted judge."""

import pytest

from clozebot.bot.library import demo_passage
from clozebot.tools import generate_cloze
from clozebot.tools.generate.lexicon import level
from clozebot.tools.llm import Meter
from llm_answers import passage_step, sentence_step
from openai_fake import OpenAIFake

pytestmark = pytest.mark.models


class Judge:
    """Finds the key from the passage. Of the gaps it meets, the first has a second answer and the next is short."""

    def __init__(self):
        self.seen, self.rival = [], None

    def __call__(self, request):
        data = request.data
        before, _, after = data["sentence"].partition(data["gap"])
        [best] = [letter for letter, word in data["options"].items() if before + word + after in demo_passage()]
        key = data["options"][best]
        # A word that recurs can be the key of several gaps, which this script could not tell apart.
        self.seen += [key] * (key not in self.seen and demo_passage().count(key) == 1)
        if "passage" not in data:
            return sentence_step(best, "sure" if key in self.seen[1:2] else "ambiguous")
        if key in self.seen[:1]:
            self.rival = self.rival or next(word for word in data["options"].values() if word != key)
        return passage_step(
            best, [n for n, word in data["options"].items() if key in self.seen[:1] and word == self.rival]
        )


def test_failed_items_are_repaired_or_replaced_until_enough_are_confirmed():
    with OpenAIFake(judge := Judge()) as fake:
        test = generate_cloze(demo_passage(), 3, llm=fake.llm(concurrency=1))
    items = {item.key: item for item in test.gaps}
    assert len(items) == 3 and all(item.is_long and item.judgement.model == "fake-model" for item in test.gaps)
    assert judge.rival not in items[judge.seen[0]].options and judge.seen[1] not in items
    assert test.note.startswith("fake-model (prompt v2) confirmed 3 as Long inference. It judged 5 items")


def test_a_spent_budget_costs_the_check_but_not_the_test_and_the_level_holds():
    with OpenAIFake(Judge()) as fake:
        meter = Meter(200, "The budget is used up.")
        test = generate_cloze(demo_passage(), 3, level="a2", llm=fake.llm(concurrency=1, meter=meter))
    assert len(test.gaps) == 3 and "confirmed 0" in test.note and "The budget is used up." in test.note
    assert meter.used == 120 * len(fake.requests) == 240
    assert max(level(option.lower()) for item in test.gaps for option in item.options) <= 2.5
