"""For each version of the prompt, what is asked about a gap and how the answers make one vote."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, Literal, Protocol

from pydantic import create_model

from clozebot.prompts import load_prompt
from clozebot.tools.cloze import GAP, LETTERS, ClozeTest, Item
from clozebot.tools.judge.llm.excerpts import Excerpts, numbered_gap
from clozebot.tools.judge.llm.steps import Certainty, Support, category_of
from clozebot.tools.judge.llm.tally import Vote
from clozebot.tools.llm.question import Form, Question


class Ask(Protocol):
    def __call__[F: Form](self, question: Question[F]) -> Awaitable[F]: ...


class Ballot(Protocol):
    @property
    def questions(self) -> tuple[Question[Form], ...]:
        """Everything that a vote sends."""

    async def vote(self, ask: Ask) -> Vote: ...


# A model writes fields in the schema's order, so reasons come before verdicts.
class ThreeSteps(Form):
    reasoning: str
    clue: str
    grammar: bool
    sentence: Certainty
    passage: Support


class SentenceStep(Form):
    reasoning: str
    grammar: bool
    best: str
    certainty: Certainty


class PassageStep(Form):
    reasoning: str
    clue: str
    best: str
    also_right: list[str]
    support: Support


class KeyedBallot:
    """v1: one call, which shows the key and the passage, with the other gaps filled."""

    def __init__(self, test: ClozeTest, place: int) -> None:
        item = test.gaps[place]
        shown = Excerpts(test.text, [GAP if other == place else gap.key for other, gap in enumerate(test.gaps)])
        data = {
            "passage": shown.passage(place),
            "sentence": shown.sentence(place),
            "options": _lettered(item),
            "key": LETTERS[item.key_place],
        }
        self.questions = (Question(load_prompt("judge", "v1"), data, ThreeSteps),)

    async def vote(self, ask: Ask) -> Vote:
        steps = await ask(self.questions[0])
        category = category_of(steps.grammar, steps.sentence, steps.passage)
        return Vote(category=category, also_right=(), quotation=steps.clue, reasoning=steps.reasoning)


class BlindBallot:
    """v2: one call on the sentence and one on the passage, with every gap open and no key."""

    def __init__(self, test: ClozeTest, place: int) -> None:
        item = test.gaps[place]
        shown = Excerpts(test.text, [numbered_gap(other) for other in range(len(test.gaps))])
        data = {"sentence": shown.sentence(place), "gap": numbered_gap(place), "options": _lettered(item)}
        sentence_form, passage_form = _blind_forms(len(item.options))
        self._key = LETTERS[item.key_place]
        self.questions = (
            Question(load_prompt("judge", "v2", "sentence"), data, sentence_form),
            Question(load_prompt("judge", "v2", "passage"), {"passage": shown.passage(place), **data}, passage_form),
        )

    async def vote(self, ask: Ask) -> Vote:
        sentence = await ask(self.questions[0])
        passage = await ask(self.questions[1])
        # A step that leads to another option has not settled the key, however sure it is.
        sentence_finds_key = sentence.best == self._key
        category = category_of(
            sentence.grammar and sentence_finds_key,
            sentence.certainty if sentence_finds_key else "ambiguous",
            passage.support if passage.best == self._key else "nothing",
        )
        return Vote(
            category=category,
            also_right=tuple(sorted(map(LETTERS.index, {passage.best, *passage.also_right} - {self._key}))),
            quotation=passage.clue if passage.best == self._key else "",
            reasoning=f"Sentence: {sentence.reasoning} Passage: {passage.reasoning}",
        )


BALLOTS: dict[str, Callable[[ClozeTest, int], Ballot]] = {"v1": KeyedBallot, "v2": BlindBallot}


def _lettered(item: Item) -> dict[str, str]:
    return dict(zip(LETTERS, item.options, strict=False))


@cache
def _blind_forms(option_count: int) -> tuple[type[SentenceStep], type[PassageStep]]:
    """Forms that allow only the letters which the item has."""
    letter: Any = Literal[tuple(LETTERS[:option_count])]
    return (
        create_model("SentenceStep", __base__=SentenceStep, best=letter),
        create_model("PassageStep", __base__=PassageStep, best=letter, also_right=list[letter]),
    )
