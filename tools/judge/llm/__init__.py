"""The LLM judge: three steps, five votes. docs/llm.md describes it."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean

from clozebot.tools.cloze import ClozeTest, Item
from clozebot.tools.errors import InputError
from clozebot.tools.judge.llm.ballots import BALLOTS
from clozebot.tools.judge.llm.cache import CachedVotes
from clozebot.tools.judge.llm.poll import Poll
from clozebot.tools.judge.llm.verdict import judged_item
from clozebot.tools.llm import LLM, LLMError
from clozebot.tools.llm.blocking import run_blocking, together
from clozebot.tools.progress import Progress, silent

__all__ = ["ASKING_STAGE", "DEFAULT_PROMPT", "judge_with_llm"]

DEFAULT_PROMPT = "v2"
ASKING_STAGE = "Asking the LLM"


def judge_with_llm(
    test: ClozeTest,
    llm: LLM,
    *,
    only: Sequence[int] | None = None,
    prompt: str = DEFAULT_PROMPT,
    seed: int = 0,
    cache: Path | None = None,
    progress: Progress = silent,
    on_verdict: Callable[[int, Item], None] = lambda place, item: None,
) -> ClozeTest:
    """Give every item, or `only` those, its `category`, `also_right`, `clue` and `judgement`. `cache` is a folder.

    It blocks, and calls `progress` in the caller's thread several times a second. Raises InputError if an item has no
    key, and LLMError if one cannot get enough votes; those already cast stay in the cache, and `on_verdict`
    still hears of each item that was settled.
    """
    if prompt not in BALLOTS:
        raise InputError(f"The judge has no such prompt. Choose {' or '.join(BALLOTS)}.")
    polls: dict[int, Poll] = {}
    gaps = list(test.gaps)
    for place in range(len(gaps)) if only is None else only:
        ballot = BALLOTS[prompt](test, place)
        polls[place] = Poll(place + 1, ballot, CachedVotes(cache, gaps[place], ballot, llm, prompt, seed))

    def settle(places: Iterable[int]) -> None:
        for place in places:
            gaps[place] = judged_item(test, place, polls[place].votes, llm.model, prompt, seed)
            on_verdict(place, gaps[place])

    running = list(polls.values())

    def report() -> None:
        progress(ASKING_STAGE, fmean(poll.done for poll in running))

    try:
        llm.check()
        if any(poll.done < 1 for poll in running):
            run_blocking(lambda: _run(running, llm), report)
    except LLMError:
        llm.meter.add_setback()
        settle(place for place, poll in polls.items() if poll.done == 1)
        raise
    if any(poll.done < 1 for poll in running):  # it makes do with the votes that it got
        llm.meter.add_setback()
    settle(polls)
    progress(ASKING_STAGE, 1)
    return test.model_copy(update={"gaps": tuple(gaps)})


async def _run(polls: list[Poll], llm: LLM) -> None:
    from clozebot.tools.llm.client import Client  # `openai` takes half a second to import

    places = asyncio.Semaphore(llm.concurrency)
    async with Client(llm) as client:
        await together(poll.run(client.ask, places) for poll in polls)
