"""The slow tools that the conversation calls, each set up for this machine. All of them block."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol, Self

from clozebot.bot.classroom.tokens import DAILY_LIMITS, Tokens
from clozebot.bot.settings import Settings
from clozebot.tools import (
    LLM,
    ClozeTest,
    Passage,
    Progress,
    Suitability,
    add_gap,
    assess_passage,
    generate_cloze,
    hard_words,
    judge_tests,
    replace_distractor,
    solve_tests,
    suggest_distractors,
)
from clozebot.tools.cache import code_version, digest
from clozebot.tools.export import ExportedFile, export_tests
from clozebot.tools.libraries import import_alone


class Generator(Protocol):
    def __call__(
        self,
        passage: Passage,
        count: int | None,
        /,
        *,
        words: Sequence[str],
        level: str | None,
        options: int,
        mix: str,
        llm: LLM | None,
        cache: Path | None,
        progress: Progress,
    ) -> ClozeTest: ...


class Checker(Protocol):
    def __call__(self, tests: Sequence[ClozeTest], /, *, progress: Progress) -> list[ClozeTest]: ...


class Judge(Protocol):
    def __call__(
        self, tests: Sequence[ClozeTest], /, *, llm: LLM | None, cache: Path | None, progress: Progress
    ) -> list[ClozeTest]: ...


class Assessor(Protocol):
    def __call__(self, passage: Passage, /, *, progress: Progress) -> Suitability: ...


class Suggester(Protocol):
    def __call__(self, test: ClozeTest, gap: int, /, *, level: str | None, progress: Progress) -> list[str]: ...


class Replacer(Protocol):
    def __call__(self, test: ClozeTest, gap: int, place: int, word: str, /, *, progress: Progress) -> ClozeTest: ...


class GapAdder(Protocol):
    def __call__(self, test: ClozeTest, word: str, /, *, level: str | None, progress: Progress) -> ClozeTest: ...


@dataclass(frozen=True)
class Toolbox:
    generate: Generator
    solve: Checker
    solve_with_ngrams: Checker
    judge: Judge
    llm: LLM | None = None
    daily_tokens: Tokens = DAILY_LIMITS
    assess: Assessor = assess_passage
    suggest: Suggester = suggest_distractors
    replace: Replacer = replace_distractor
    add_gap: GapAdder = add_gap
    hard_words: Callable[[str, str], list[tuple[str, str]]] = hard_words
    export: Callable[[Sequence[ClozeTest], str], list[ExportedFile]] = export_tests
    version: str | None = None
    """Names all else that decides what `generate` makes of a request. Without one, every test is made anew."""

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        device = settings.models_device
        # The store keeps the results, and deletes them when it has promised to. A cached copy would outlive that.
        return cls(
            partial(generate_cloze, votes_only=True, device=device),
            partial(solve_tests, device=device),
            partial(solve_tests, solver="ngram"),
            partial(judge_tests, votes_only=True, device=device),
            settings.llm,
            Tokens(settings.llm_user_tokens, settings.llm_workspace_tokens, settings.llm_total_tokens),
            partial(_after_importing("generate.assembly", assess_passage), device=device),
            partial(_after_importing("generate.assembly", suggest_distractors), device=device),
            partial(_after_importing("judge.local", replace_distractor), device=device),
            partial(_after_importing("generate.assembly", add_gap), device=device),
            _after_importing("generate.lexicon", hard_words),
            version=digest(code_version(), device),
        )


def _after_importing[**P, T](module: str, tool: Callable[P, T]) -> Callable[P, T]:
    """For a tool that imports that module when it is called, perhaps while another thread imports a model's."""

    def call(*arguments: P.args, **options: P.kwargs) -> T:
        import_alone(f"clozebot.tools.{module}")
        return tool(*arguments, **options)

    return call
