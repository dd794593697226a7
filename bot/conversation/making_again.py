"""Finding the test that a member has already made from the same passage, in the same way."""

import asyncio

from pydantic import TypeAdapter

from clozebot.bot.classroom.people import Member
from clozebot.bot.store import Store
from clozebot.bot.store.orders import Order
from clozebot.tools.cache import CachedResult, digest
from clozebot.tools.cloze import ClozeTest
from clozebot.tools.llm import LLM

_ID_AND_DIGEST = TypeAdapter(tuple[str, str])


class EarlierTests:
    """The cache only points at a stored test, so deleting that test leaves no copy. Each member has their own."""

    def __init__(self, store: Store, version: str | None) -> None:
        self._tests, self._verdicts, self._version = store.tests, store.verdicts, version

    async def find(self, member: Member, order: Order, llm: LLM | None) -> ClozeTest | None:
        if not (self._version and (pointer := await asyncio.to_thread(self._pointer(member, order, llm).load))):
            return None
        test_id, expected = pointer
        stored = await self._tests.get(member, test_id)
        # Of two presses on one order, the other may have stored its test first.
        if stored and digest(stored.test.model_dump_json()) == expected:
            return stored.test.model_copy(update={"id": order.passage.id})
        return None

    async def note(self, member: Member, order: Order, llm: LLM | None, test: ClozeTest) -> None:
        """Once `test` is stored under the order's id."""
        if self._version:
            await asyncio.to_thread(self._pointer(member, order, llm).save, (order.id, digest(test.model_dump_json())))

    def _pointer(self, member: Member, order: Order, llm: LLM | None) -> CachedResult[tuple[str, str]]:
        asked = order.passage.title, order.passage.text, order.recipe._replace(gaps=order.gaps), llm and llm.identity
        return CachedResult(self._verdicts.folder_of(member), _ID_AND_DIGEST, "make", self._version, *asked)
