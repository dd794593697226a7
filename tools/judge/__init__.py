"""Telling what settles each item, and whether it is sound. Importing this loads no model."""

from pathlib import Path

from clozebot.tools.arguments import Tests, checked_tests
from clozebot.tools.cloze import ClozeTest
from clozebot.tools.devices import Device
from clozebot.tools.judge.llm import DEFAULT_PROMPT, judge_with_llm
from clozebot.tools.llm import LLM
from clozebot.tools.progress import Progress, silent
from clozebot.tools.solve import solve_tests


def judge_tests(
    tests: Tests,
    *,
    llm: LLM | None = None,
    prompt: str = DEFAULT_PROMPT,
    seed: int = 0,
    cache: Path | None = None,
    device: Device = None,
    progress: Progress = silent,
) -> list[ClozeTest]:
    """Give every item its `category`, `also_right`, `clue` and `judgement`. `tests` may be text as a teacher types it.

    The judge is local unless `llm` is given; `prompt`, `seed` and the `cache` folder are that judge's. An item with no
    key is solved first, and judged with its `choice` as the key. Raises InputError, ModelError or LLMError.
    """
    tests = checked_tests(tests)
    progress("Starting", 0)
    if llm is None:
        from clozebot.tools.judge.local import judge_locally

        return judge_locally(tests, device, progress)

    llm.check()
    keyed = (test if test.has_key else solve_tests(test, device=device, progress=progress)[0] for test in tests)
    return [judge_with_llm(test, llm, prompt=prompt, seed=seed, cache=cache, progress=progress) for test in keyed]
