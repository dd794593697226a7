"""Telling what settles each item, and whether it is sound. Importing this loads no model."""

from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from clozebot.tools.arguments import Tests, checked_tests
from clozebot.tools.cache import CachedResult
from clozebot.tools.cloze import ClozeTest
from clozebot.tools.devices import Device
from clozebot.tools.judge.llm import DEFAULT_PROMPT, judge_with_llm
from clozebot.tools.libraries import importing
from clozebot.tools.llm import LLM
from clozebot.tools.progress import Progress, silent
from clozebot.tools.solve import solve_tests

_TESTS = TypeAdapter(list[ClozeTest])


def judge_tests(
    tests: Tests,
    *,
    llm: LLM | None = None,
    prompt: str = DEFAULT_PROMPT,
    seed: int = 0,
    cache: Path | None = None,
    votes_only: bool = False,
    device: Device = None,
    progress: Progress = silent,
) -> list[ClozeTest]:
    """Give every item its `category`, `also_right`, `clue` and `judgement`. `tests` may be text as a teacher types it.

    The judge is local unless `llm` is given; `prompt` and `seed` are that judge's. An item with no key is solved
    first, and judged with its `choice` as the key. The `cache` folder keeps the LLM's votes and, unless `votes_only`,
    what the local models found. Raises InputError, ModelError or LLMError.
    """
    tests = checked_tests(tests)
    progress("Starting", 0)
    results = None if votes_only else cache
    if llm is None:
        cached = CachedResult(results, _TESTS, "judge", [test.model_dump() for test in tests], device)
        return cached.get(lambda: _judge_locally(tests, device, progress))

    llm.check()
    # All the models' work comes first, so that what is left only waits on the network.
    solve = partial(solve_tests, cache=results, device=device, progress=progress)
    keyed = [test if test.has_key else solve(test)[0] for test in tests]
    return [judge_with_llm(test, llm, prompt=prompt, seed=seed, cache=cache, progress=progress) for test in keyed]


def _judge_locally(tests: list[ClozeTest], device: Device, progress: Progress) -> list[ClozeTest]:
    with importing:
        from clozebot.tools.judge.local import judge_locally

    return judge_locally(tests, device, progress)
