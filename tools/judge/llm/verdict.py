"""Writing the outcome of a vote into its item."""

import json
from collections.abc import Sequence

from clozebot.tools.cloze import Category, ClozeTest, Item, Judgement
from clozebot.tools.judge.llm import tally
from clozebot.tools.judge.llm.quotations import find_quotation

_MAX_REASONING_CHARACTERS = 1500
_WITHOUT_CLUE = (Category.UNSOLVABLE_PROBABLE, Category.UNSOLVABLE_AMBIGUOUS)


def judged_item(test: ClozeTest, place: int, votes: Sequence[tally.Vote], model: str, prompt: str, seed: int) -> Item:
    item = test.gaps[place]
    category = tally.winner(votes, tie_seed=json.dumps([seed, place, item.options]))
    also_right = tally.also_right(votes)
    winners = [vote for vote in votes if vote.category is category]
    clues = {vote: "" if category in _WITHOUT_CLUE else find_quotation(vote.quotation, test, place) for vote in winners}
    # The vote that explains the verdict best. Its text comes last, so that the order of arrival never decides.
    speaker = min(winners, key=lambda v: (v.also_right != also_right, not clues[v], v.reasoning, clues[v]))
    judgement = Judgement(
        judge="llm",
        model=model,
        prompt=prompt,
        votes=tally.split(votes),
        confidence=len(winners) / len(votes),
        reasoning=_one_line(speaker.reasoning),
    )
    clue = clues[speaker] or max(clues.values())
    return item.model_copy(
        update={
            "category": category,
            "also_right": also_right,
            "clue": clue,
            "second_clue": "",
            "judgement": judgement,
            "confidence": None,
        }
    )


def _one_line(reasoning: str) -> str:
    """A passage can steer what the model writes, and this is printed on terminals."""
    line = "".join(filter(str.isprintable, " ".join(reasoning.split())))
    return line if len(line) <= _MAX_REASONING_CHARACTERS else line[: _MAX_REASONING_CHARACTERS - 1] + "…"
