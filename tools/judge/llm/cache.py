"""Votes that have been paid for, one file per item."""

from pathlib import Path

from pydantic import TypeAdapter

from clozebot.tools.cache import CacheFile, digest
from clozebot.tools.cloze import Item
from clozebot.tools.judge.llm.ballots import Ballot
from clozebot.tools.judge.llm.tally import VOTES, Vote
from clozebot.tools.llm import LLM

_VOTE_LIST = TypeAdapter(list[Vote])


class CachedVotes:
    """With no folder, nothing is kept. They outlast an upgrade, unless it changes what is sent."""

    def __init__(self, folder: Path | None, item: Item, ballot: Ballot, llm: LLM, prompt: str, seed: int) -> None:
        sent = [(question.instructions, question.message, question.schema) for question in ballot.questions]
        # v2 does not send the key, but its votes are read against it.
        self._file = CacheFile(folder, digest(prompt, *llm.identity, seed, sent, item.key_place), _VOTE_LIST)
        self._distractors = set(item.distractor_places)

    def load(self) -> list[Vote]:
        """A missing or damaged file holds no votes."""
        votes = self._file.load() or []
        is_sound = len(votes) <= VOTES and all(self._distractors.issuperset(vote.also_right) for vote in votes)
        return votes if is_sound else []

    def save(self, votes: list[Vote]) -> None:
        self._file.save(votes)
