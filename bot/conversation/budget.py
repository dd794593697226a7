"""Who may spend LLM tokens, and how many are left today."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from weakref import WeakValueDictionary

from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.tokens import Tokens
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.conversation.screens import MENU, Screen, block, heading, note
from clozebot.bot.store import Store
from clozebot.tools.llm import LLM, Meter

_WHOSE = ("Your", "This workspace's", "This bot's")
_SHOWN_DAYS = 30


class Budget:
    def __init__(self, store: Store, roles: Roles, llm: LLM | None, limits: Tokens) -> None:
        self._usage, self._roles, self._llm, self._limits = store.usage, roles, llm, limits
        # Work that overlaps shares these, or each piece could spend all that is left.
        self._meters: WeakValueDictionary[tuple[object, ...], Meter] = WeakValueDictionary()

    @asynccontextmanager
    async def spending(self, member: Member) -> AsyncIterator[LLM | None]:
        """The LLM, if there is one, with a meter that stops it at the member's tightest daily limit."""
        if self._llm is None:
            yield None
            return
        meter = Meter(shared=[self._llm.meter, *await self._daily_meters(member)])
        try:
            yield replace(self._llm, meter=meter)
        finally:
            if meter.used:
                await self._usage.add(member, meter.used)

    async def judge_of(self, request: Request) -> LLM | None:
        """For teachers only: judging one test costs as much as a class's questions. Call it through `judge_for`."""
        return self._llm if self._llm and await self._roles.is_teacher(request) else None

    @asynccontextmanager
    async def judge_for(self, request: Request) -> AsyncIterator[LLM | None]:
        """As `spending`, but only for those who have a judge."""
        if await self.judge_of(request):
            async with self.spending(request.member) as llm:
                yield llm
        else:
            yield None

    async def _daily_meters(self, member: Member) -> list[Meter]:
        spent, today = await self._usage.spent(member), datetime.now(UTC).date()
        owners = ((member.platform, member.user), (member.platform, member.workspace), ())
        meters = []
        for whose, owner, limit, used in zip(_WHOSE, owners, self._limits, spent, strict=True):
            refusal = f"{whose} daily LLM budget is used up. It starts again at midnight UTC."
            meter = self._meters.setdefault((today, whose, *owner), Meter(limit, refusal))
            meter.used = max(meter.used, used)
            meters.append(meter)
        return meters

    async def report(self, request: Request) -> Screen:
        await self._roles.require_teacher(request)
        menu = [[MENU]]
        if self._llm is None:
            return Screen([block("No LLM is set up, so nothing is spent.")], menu)
        today, month = await self._usage.spent(request.member), await self._usage.spent(request.member, _SHOWN_DAYS)
        lines = [
            f"You today: {today.user:,} of {self._limits.user:,}",
            f"This workspace today: {today.workspace:,} of {self._limits.workspace:,}",
            f"This workspace in the last {_SHOWN_DAYS} days: {month.workspace:,}",
        ]
        return Screen(
            [heading("LLM tokens"), block("\n".join(lines)), note(f"{self._llm.model}. Days are in UTC.")], menu
        )
