"""Free text: kept material, and the agent's answer or, without one, useful buttons."""

import asyncio
import re
from typing import Protocol

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.budget import Budget
from clozebot.bot.conversation.checking import Checking, tests_in
from clozebot.bot.conversation.home import doorway, home
from clozebot.bot.conversation.homework import Homework
from clozebot.bot.conversation.making import Making
from clozebot.bot.conversation.messages import MAX_REQUEST_CHARACTERS, Parts, split_message
from clozebot.bot.conversation.requests import Channel, Request, Upload
from clozebot.bot.conversation.screens import Screen, note, with_opening
from clozebot.bot.store import Store
from clozebot.bot.store.mentions import StoredMention
from clozebot.tools.cloze import Passage
from clozebot.tools.formats.limits import MIN_WORDS
from clozebot.tools.llm import LLM, LLMError

_BOT_NAME = re.compile(r"^\s*(?:<@[!&]?\w+>|@\w+)[\s,:]*")
_NO_AGENT = (
    f"I follow buttons, and the commands in {{}}help. A text of under {MIN_WORDS} words is too short for a test."
)


class Agent(Protocol):
    async def answer(self, request: Request, words: str, llm: LLM, fallback: Screen) -> Screen:
        """`fallback` is what to show if no tool draws a screen. Raises LLMError if no tool had drawn one by then."""


class Asking:
    def __init__(self, store: Store, making: Making, checking: Checking, homework: Homework, budget: Budget) -> None:
        self.agent: Agent | None = None
        self._store, self._making, self._checking = store, making, checking
        self._homework, self._budget = homework, budget
        self._answering: set[Member] = set()

    async def message(self, request: Request, text: str, upload: Upload | None) -> Screen:
        parts = Parts(text.strip(), "") if upload else await asyncio.to_thread(split_message, text)
        # Kept first, so that nothing has to be pasted again whatever the LLM does.
        offer = await self.offer(request, parts.material, upload) if upload or parts.material else None
        if not (self.agent and parts.request):
            remark = _NO_AGENT.format(request.command_prefix) if parts.request else ""
            return offer or with_opening(await home(self._store, request, is_brief=bool(remark)), note(remark))
        try:
            return await self._ask(self.agent, request, parts.request, offer)
        except LLMError as error:
            menu = offer or await home(self._store, request, is_brief=True)
            return with_opening(menu, note(f"{error} Commands and buttons still work."))

    async def offer(self, request: Request, text: str, upload: Upload | None) -> Screen:
        """For material with no command: a test can be checked, and a passage can become one."""
        upload = upload and await upload.kept()
        if tests := await tests_in(text, upload):
            return await self._checking.offer(request, tests)
        return await self._making.offer(request, text, upload)

    async def mention(self, request: Request, channel: Channel, text: str, upload: Upload | None) -> None:
        """Everyone there would see an answer, and a key with it. So the writer gets a button to a private one."""
        text, mention_id = _BOT_NAME.sub("", text), None
        if upload or len(text.split()) >= (1 if self.agent else MIN_WORDS):
            mention = StoredMention(text, upload.name, await upload.fetch()) if upload else StoredMention(text)
            mention_id = await self._store.mentions.add(request.member, mention)
        await channel.post(doorway(mention_id))

    async def open_mention(self, request: Request, mention_id: str) -> Screen:
        if not (mention := await self._store.mentions.take(request.member, mention_id)):
            return await home(self._store, request)
        upload = None if mention.file is None else Upload.holding(mention.file_name or "", mention.file)
        return await self.message(request, mention.text, upload)

    async def _ask(self, agent: Agent, request: Request, words: str, offer: Screen | None) -> Screen:
        if len(words) > MAX_REQUEST_CHARACTERS:
            raise LLMError(f"A request can have at most {MAX_REQUEST_CHARACTERS} characters.")
        await self._homework.refuse_copies(request, [Passage(text=words)])  # or the LLM would solve it by itself
        if request.member in self._answering:
            raise LLMError("I am still working on your last message.")
        self._answering.add(request.member)
        try:
            async with self._budget.spending(request.member) as llm:
                assert llm, "there is an agent only where there is an LLM"
                return await agent.answer(request, words, llm, offer or await home(self._store, request, is_brief=True))
        finally:
            self._answering.discard(request.member)
