"""Teachers, who post the quiz and keep the bot generating."""

import asyncio
import itertools
from collections.abc import Iterator

from benchmarks.school.seats import Platform, Shown

from clozebot.bot.library import starter_tests


def unseen_passages() -> Iterator[str]:
    """Of about 300 words. None comes twice, so the bot cannot answer from a cache."""
    longest = sorted((test.passage for test in starter_tests()), key=len, reverse=True)
    yield from longest
    for first, second in itertools.permutations(longest, 2):
        yield f"{first[: first.find('. ', len(first) // 2) + 1]}{second[second.find('. ', len(second) // 2) + 1 :]}"


class Teacher:
    def __init__(self, platform: Platform) -> None:
        self._platform, self.seat = platform, platform.seat("teacher", is_admin=True)
        self._screens: asyncio.Queue[Shown] = asyncio.Queue()
        self.seat.watch = self._screens.put_nowait
        self.tests_made = 0

    async def post(self, test_id: str) -> Shown:
        """Returns what the class sees."""
        await self.seat.command("tests")
        await self.seat.press(await self._screens.get(), f"post:{test_id}:0")
        await self._screens.get()
        return await self._platform.posts.get()

    async def keep_generating(self, passages: Iterator[str]) -> None:
        """Asks for one test after another, until cancelled. Raises RuntimeError if one fails."""
        while not self._screens.empty():  # from before a restart
            self._screens.get_nowait()
        for passage in passages:
            await self.seat.write(passage)
            offer = await self._reply()
            await self.seat.press(offer, next(iter(offer.buttons.values())))
            if not (outcome := await self._reply()).buttons.keys() & {"Copy", "Start"}:
                raise RuntimeError(f"A generation failed: {outcome.text}")
            self.tests_made += 1

    async def _reply(self) -> Shown:
        """Passes over progress, and the news of a job that a restart has interrupted."""
        while "Cancel" in (shown := await self._screens.get()).buttons or "I was restarted" in shown.text:
            pass
        return shown
