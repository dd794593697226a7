"""What the ways of using clozebot have in common."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

from clozebot.tools import ClozeTest


class NoWorkDone(Exception):
    """A step was refused, or its result does not show the work, so its time means nothing."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise NoWorkDone(problem)


class Interface:
    """Each method times what a user waits for, and returns the result. Files go in the working folder."""

    is_warm = True
    """Whether one process serves every call."""

    def __init__(self) -> None:
        self.seconds: list[float] = []

    async def open(self, resources: AsyncExitStack) -> None:
        """Start whatever serves the calls."""

    @contextmanager
    def timing(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds.append(time.perf_counter() - start)

    async def generate(self, passage: str) -> ClozeTest:
        raise NotImplementedError

    async def suggest(self, test: ClozeTest, gap: int, place: int) -> Sequence[str]:
        raise NotImplementedError

    async def replace(self, test: ClozeTest, gap: int, place: int, word: str) -> ClozeTest:
        raise NotImplementedError

    async def judge(self, tests: list[ClozeTest]) -> list[ClozeTest]:
        raise NotImplementedError

    async def solve(self, tests: list[ClozeTest], solver: str) -> list[ClozeTest]:
        raise NotImplementedError

    async def build_ngrams(self, corpus: Path, out: Path) -> None:
        raise NotImplementedError

    async def export(self, tests: list[ClozeTest], to: str) -> list[bytes]:
        raise NotImplementedError

    async def quiz(self, tests: list[ClozeTest]) -> int:
        """Choose every key, timing each press up to its feedback. Returns the score."""
        raise NotImplementedError
