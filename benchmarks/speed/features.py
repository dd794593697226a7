"""Each feature: where it is offered, one run of it, and the proof that the run did its work."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.inputs import Sample, Workload
from benchmarks.speed.interface import Interface, require
from benchmarks.speed.through_commands import Commands, saved

from clozebot.tools import ClozeTest
from clozebot.tools.export import FORMATS
from clozebot.tools.solve.ngrams.store import Store

_NEW_WORD = "umbrella"
_SPANISH = "Cada mañana llevaba pan fresco al pequeño café del puerto. " * 30
_SIGNATURES = {"pdf": b"%PDF-", "moodle": b"<?xml"}
_ZIP_SIGNATURE = b"PK"


class Runs:
    """Each method runs one feature once, and raises NoWorkDone unless the result shows the work."""

    def __init__(self, interface: Interface) -> None:
        self._interface = interface
        self._made: dict[str, ClozeTest] = {}

    async def generate(self, sample: Sample) -> None:
        test = self._made[sample.passage] = await self._interface.generate(sample.passage)
        require(test.gaps and all(item.category for item in test.gaps), "No checked gap was made.")
        require(test.passage.split()[-5:] == sample.passage.split()[-5:], "The test is not of the whole passage.")

    async def generate_again(self, sample: Sample) -> None:
        earlier = await self._test_of(sample)
        require(await self._interface.generate(sample.passage) == earlier, "The same passage gave another test.")

    async def suggest(self, sample: Sample) -> None:
        """Some gaps rightly have no suggestion. The first gap's time counts, and later ones may give the proof."""
        test, runs = await self._test_of(sample), len(self._interface.seconds)
        for gap, item in enumerate(test.gaps):
            if words := await self._interface.suggest(test, gap, item.distractor_places[0]):
                break
        require(words, "No gap had a suggestion.")
        del self._interface.seconds[runs + 1 :]

    async def replace(self, sample: Sample) -> None:
        test = await self._test_of(sample)
        place = test.gaps[-1].distractor_places[0]
        item = (await self._interface.replace(test, len(test.gaps) - 1, place, _NEW_WORD)).gaps[-1]
        require(item.options[place].lower() == _NEW_WORD and item.category, "The new item was not judged.")

    async def judge(self, sample: Sample) -> None:
        judged = await self._interface.judge(sample.to_judge)
        judges = [item.judgement and item.judgement.judge for test in judged for item in test.gaps]
        require(judges == ["local"] * _items(sample.to_judge), "The local judge did not judge every item.")

    async def solve(self, sample: Sample, solver: str) -> None:
        solved = await self._interface.solve(sample.tests, solver)
        solvers = [item.evidence and item.evidence.solver for test in solved for item in test.gaps]
        require(solvers == [solver] * _items(sample.tests), f"The {solver} solver did not solve every gap.")

    async def build_ngrams(self, sample: Sample) -> None:
        out = Path("ngrams.store")
        out.unlink(missing_ok=True)  # noqa: ASYNC240
        await self._interface.build_ngrams(Path(saved("corpus.txt", f"{sample.corpus} the very end")), out)
        require(Store(out).count(("the", "very", "end")), "The store lacks the corpus's last words.")

    async def export(self, sample: Sample, to: str) -> None:
        files, signature = await self._interface.export(sample.tests, to), _SIGNATURES.get(to, _ZIP_SIGNATURE)
        require(files and all(file.startswith(signature) for file in files), f"No {to} file was written.")

    async def quiz(self, sample: Sample) -> None:
        require(await self._interface.quiz(sample.tests) == _items(sample.tests), "A key was not marked right.")

    async def help(self, sample: Sample) -> None:
        require("generate" in self._commands.run("--help").stdout, "The help lists no command.")

    async def refusal(self, sample: Sample) -> None:
        """The slowest kind, since it needs the language check."""
        refused = self._commands.run("generate", saved("spanish.txt", _SPANISH), status=2)
        require("English" in refused.stderr, refused.stderr)

    async def first_progress(self, sample: Sample) -> None:
        line = self._commands.first_progress(sample.passage)
        require(line.endswith("…"), f"This is no progress message: {line}")

    async def loading(self, sample: Sample) -> None:
        line = self._commands.load_models()
        require(line == "Loaded", line)

    @property
    def _commands(self) -> Commands:
        assert isinstance(self._interface, Commands)
        return self._interface

    async def _test_of(self, sample: Sample) -> ClozeTest:
        """Made now, off the clock, if generation is not among the features that are timed."""
        if sample.passage not in self._made:
            await self.generate(sample)
            self._interface.seconds.pop()
        return self._made[sample.passage]


def _items(tests: list[ClozeTest]) -> int:
    return sum(len(test.gaps) for test in tests)


class Feature(NamedTuple):
    label: str
    interfaces: tuple[str, ...]
    run: Callable[[Runs, Sample], Awaitable[None]]
    size: Callable[[Workload], int] | None = None
    """None where the input makes no difference."""
    unit: str = ""
    passages: Callable[[Sample], list[str]] | None = None
    """What the plain pass beside it reads."""


_EVERYWHERE = ("cli", "python", "mcp", "chat")
_WORDS: tuple[Callable[[Workload], int], str] = (lambda workload: workload.words, "words")
_ITEMS: tuple[Callable[[Workload], int], str] = (lambda workload: workload.items, "items")
FEATURES = {
    "generate": Feature("Generate", _EVERYWHERE, Runs.generate, *_WORDS, lambda sample: [sample.passage]),
    "again": Feature("Generate, passage seen before", _EVERYWHERE, Runs.generate_again, *_WORDS),
    "suggest": Feature("Suggest distractors", ("python", "chat"), Runs.suggest, *_WORDS),
    "replace": Feature("Replace a distractor", ("python", "chat"), Runs.replace, *_WORDS),
    "judge": Feature("Judge, local", _EVERYWHERE, Runs.judge, *_ITEMS, lambda s: [t.passage for t in s.to_judge]),
    "solve": Feature(
        "Solve, masked LM",
        _EVERYWHERE,
        partial(Runs.solve, solver="mlm"),
        *_ITEMS,
        lambda sample: [test.passage for test in sample.tests],
    ),
    "solve-ngram": Feature("Solve, n-grams", _EVERYWHERE, partial(Runs.solve, solver="ngram"), *_ITEMS),
    "build": Feature(
        "Build n-grams", ("cli", "python"), Runs.build_ngrams, lambda w: len(w.samples[0].corpus.split()), "words"
    ),
    **{
        f"export-{to}": Feature(f"Export, {to}", ("cli", "python", "chat"), partial(Runs.export, to=to), *_ITEMS)
        for to in FORMATS
    },
    "quiz": Feature("Quiz, one answer", ("chat",), Runs.quiz, *_ITEMS),
    "help": Feature("`--help`", ("cli",), Runs.help),
    "refusal": Feature("Refusing a Spanish passage", ("cli",), Runs.refusal),
    "progress": Feature("Start to first progress message", ("cli",), Runs.first_progress),
    "loading": Feature("Start to loaded models", ("cli",), Runs.loading),
}
"""In the order that they run. Generation is first, so that the peak memory after it is its own."""
AFTER_GENERATING = ("again", "suggest", "replace")
"""They work on the tests that generation made."""
