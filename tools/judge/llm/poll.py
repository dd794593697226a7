"""Gathering one item's votes, and replacing the calls that fail."""

import asyncio
import random
from functools import partial

from clozebot.tools.judge.llm.ballots import Ask, Ballot
from clozebot.tools.judge.llm.cache import CachedVotes
from clozebot.tools.judge.llm.tally import MAJORITY, VOTES, votes_needed
from clozebot.tools.llm import Fault, LLMError
from clozebot.tools.llm.blocking import together
from clozebot.tools.llm.question import Form, Question

SPARE_CALLS = 6
FIRST_WAIT_SECONDS = 1.0
MOST_WAIT_SECONDS = 60


class Poll:
    def __init__(self, number: int, ballot: Ballot, cached: CachedVotes) -> None:
        self.votes = cached.load()
        self._number = number
        self._ballot = ballot
        self._cached = cached
        self._spare_calls = SPARE_CALLS

    @property
    def done(self) -> float:
        """The share of the work, which never falls as votes come in."""
        return len(self.votes) / VOTES if votes_needed(self.votes) else 1

    async def run(self, ask: Ask, places: asyncio.Semaphore) -> None:
        """Vote until the outcome is certain. If the spare calls run out first, three votes will do."""
        try:
            while needed := votes_needed(self.votes):
                await together(self._add_vote(ask, places) for _ in range(needed))
        except LLMError as error:
            if error.fault is Fault.LASTING:
                raise
            if len(self.votes) < MAJORITY:
                message = f"Gap {self._number} got too few votes. {error}"
                raise LLMError(message, error.fault, error.retry_after_seconds) from error

    async def _add_vote(self, ask: Ask, places: asyncio.Semaphore) -> None:
        # The place is held through the waits, so that other items do not take a struggling server's time.
        async with places:
            self.votes.append(await self._ballot.vote(partial(self._insist, ask)))
        self._cached.save(self.votes)

    async def _insist[F: Form](self, ask: Ask, question: Question[F]) -> F:
        wait_seconds = FIRST_WAIT_SECONDS
        while True:
            try:
                return await ask(question)
            except LLMError as error:
                is_hopeless = error.fault is Fault.LASTING or error.retry_after_seconds > MOST_WAIT_SECONDS
                if is_hopeless or not self._spare_calls:
                    raise
                self._spare_calls -= 1
                if error.fault is Fault.SERVICE:
                    # The jitter keeps calls that failed together from returning together.
                    await asyncio.sleep(max(error.retry_after_seconds, wait_seconds * random.uniform(0.75, 1)))
                    wait_seconds *= 2
