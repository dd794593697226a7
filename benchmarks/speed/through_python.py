"""The library, called as the command line calls it."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.speed.interface import Interface

from clozebot import tools
from clozebot.bot.settings import load_settings
from clozebot.tools import ClozeTest
from clozebot.tools.solve.ngrams.build import build_store


class Python(Interface):
    def __init__(self) -> None:
        super().__init__()
        settings = load_settings()
        self._device, self._cache = settings.models_device, settings.verdict_cache

    async def generate(self, passage: str) -> ClozeTest:
        with self.timing():
            return tools.generate_cloze(passage, cache=self._cache, device=self._device)

    async def suggest(self, test: ClozeTest, gap: int, place: int) -> Sequence[str]:
        with self.timing():
            return tools.suggest_distractors(test, gap, device=self._device)

    async def replace(self, test: ClozeTest, gap: int, place: int, word: str) -> ClozeTest:
        with self.timing():
            return tools.replace_distractor(test, gap, place, word, device=self._device)

    async def judge(self, tests: list[ClozeTest]) -> list[ClozeTest]:
        with self.timing():
            return tools.judge_tests(tests, cache=self._cache, device=self._device)

    async def solve(self, tests: list[ClozeTest], solver: str) -> list[ClozeTest]:
        with self.timing():
            return tools.solve_tests(tests, solver=solver, cache=self._cache, device=self._device)

    async def build_ngrams(self, corpus: Path, out: Path) -> None:
        with self.timing():
            build_store([corpus], out)

    async def export(self, tests: list[ClozeTest], to: str) -> list[bytes]:
        with self.timing():
            return [file.content for file in tools.export_tests(tests, to)]
