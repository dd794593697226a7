"""A model-written passage, and a stand-in generator for tests of everything around the models."""

import re
import threading
from dataclasses import replace

from clozebot.bot.classroom.tokens import DAILY_LIMITS
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.tools import GAP, Category, ClozeTest, InputError, Item, Suitability
from clozebot.tools.cloze import Evidence, Judgement, Window

PASSAGE = (
    "Tomas kept bees on the roof of his building. All spring it rained, and few flowers opened. "
    "He expected a poor harvest. In July the sun came back and stayed for weeks.\n\n"
    "When he lifted the boxes, he could hardly carry them. They were full. "
    "He gave a jar to every neighbor, even the one who had complained."
)
CLUES = {
    "poor": "All spring it rained, and few flowers opened.",
    "carry": "They were full.",
    "full": "When he lifted the boxes, he could hardly carry them.",
}
TYPED = """Roof Bees

All spring it rained. Tomas expected a (1) harvest. Then the sun came back. He could hardly (2) the boxes.
They were (3).

1. A. poor  B. rich  C. late
2. A. see  B. carry  C. sell
3. A. empty  B. cheap  C. full

Answers: 1. A 2. B 3. C
"""
WRONG = ("zebra", "violin", "comet")
SUGGESTED = ("golden", "sudden", "tiny")
HARD = ("harvest", "complained")


def make_test(text=PASSAGE, keys=tuple(CLUES), clues=CLUES, options=4, **fields):
    """Blank the first use of each key. Gap n has its key at option n, modulo the number of options."""
    gaps = []
    for number, key in enumerate(keys):
        text = re.sub(rf"\b{key}\b", GAP, text, count=1)
        place = number % options
        words = [*WRONG[:place], key, *WRONG[place : options - 1]]
        gaps.append(Item(options=words, answer=place, category=Category.INFERENCE_AMBIGUOUS, clue=clues.get(key, "")))
    return ClozeTest(**{"id": "bees", "text": text, "gaps": gaps, **fields})


class StandInGenerator:
    """Blanks whichever of PASSAGE's keys it finds. While `may_finish` is clear, it keeps reporting progress."""

    def __init__(self):
        self.calls = 0
        self.llm, self.daily_tokens = None, DAILY_LIMITS
        """For the next toolbox."""
        self.error = None
        self.test = None
        """Returned whatever the passage, if set."""
        self.real = None
        """A generator to hand the work to, if set."""
        self.may_finish = threading.Event()
        self.may_finish.set()

    @property
    def toolbox(self):
        """With a stand-in solver that always says A, and judges that call everything Long but doubt the last gap."""

        def checker(changes):
            def check(tests, *, progress):
                self._work(progress)
                return [
                    test.model_copy(update={"gaps": [i.model_copy(update=changes(i, test)) for i in test.gaps]})
                    for test in tests
                ]

            return lambda tests, *, progress: [ClozeTest(**dict(test)) for test in check(tests, progress=progress)]

        def solved(solver):
            def changes(item, test):
                counts = (70, *[10] * (len(item.options) - 1))
                windows = [Window(words=f"a {GAP}", counts=counts)] if solver == "ngram" else []
                evidence = Evidence(solver=solver, scores=[count / 100 for count in counts], windows=windows)
                return {"choice": 0, "evidence": evidence, "disputed": solver == "mlm" and item.answer == 2}

            return checker(changes)

        def judge(tests, *, llm, cache, progress):
            who = {"judge": "llm", "model": llm.model, "prompt": "v2"} if llm else {"judge": "local"}
            return checker(
                lambda item, test: {
                    "choice": 0 if item.answer is None else None,
                    "category": Category.INFERENCE_AMBIGUOUS,
                    "also_right": (1,) if item is test.gaps[-1] else (),
                    "clue": test.text[:20],
                    "judgement": Judgement(confidence=0.9, **who),
                }
            )(tests, progress=progress)

        editing = {"assess": self._assess, "suggest": self._suggest, "replace": self._replace, "add_gap": self._add_gap}
        tools = Toolbox(self, solved("mlm"), solved("ngram"), judge, self.llm, self.daily_tokens, **editing)
        return replace(tools, hard_words=lambda text, level: [(w, "B2") for w in HARD if w in text and level < "B2"])

    def _assess(self, passage, *, progress):
        self._work(progress)
        words = len(passage.text.split())
        excerpt = PASSAGE if PASSAGE in passage.text and words > 100 else ""
        return Suitability(id="", words=words, usual_gaps=3, strong_items=3, excerpt=excerpt, strong_in_excerpt=3)

    def _suggest(self, test, gap, *, level, progress):
        self._work(progress)
        return [word for word in SUGGESTED if word not in test.gaps[gap].options]

    def _replace(self, test, gap, place, word, *, progress):
        """Doubts a word that ends in -y."""
        self._work(progress)
        gaps, options = list(test.gaps), list(test.gaps[gap].options)
        options[place] = word
        doubts = (f"“{word}” may be right too.",) * word.endswith("y")
        gaps[gap] = gaps[gap].model_copy(update={"options": tuple(options), "doubts": doubts})
        return test.model_copy(update={"gaps": tuple(gaps)})

    def _add_gap(self, test, word, *, level, progress):
        self._work(progress)
        if word not in test.text:
            raise InputError(f"“{word}” is not in the passage.")
        place = test.text.partition(word)[0].count(GAP)
        gaps = (*test.gaps[:place], Item(options=(word, *WRONG), answer=0), *test.gaps[place:])
        return test.model_copy(update={"text": test.text.replace(word, GAP, 1), "gaps": gaps})

    def _work(self, progress):
        self.calls += 1
        progress("Reading the passage", 0.5)
        while not self.may_finish.wait(0.01):
            progress("Reading the passage", 0.5)
        if self.error:
            raise self.error

    def __call__(self, passage, count, *, progress, **wishes):
        self.passage, self.asked = passage, {"count": count, **wishes}
        self._work(progress)
        if self.real:
            return self.real(passage, count, progress=progress, **wishes)
        if self.test:
            return self.test
        wanted = wishes["words"] or CLUES
        keys = sorted((key for key in wanted if key in passage.text), key=passage.text.index)[:count]
        absent = ", ".join(word for word in wishes["words"] if word not in keys)
        note = f"Not in the passage: {absent}." if absent else None
        return make_test(passage.text, keys, title=passage.title, requested=count, note=note, options=wishes["options"])
