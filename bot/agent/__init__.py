"""The LLM agent: it turns free speech into presses that the user could make. Importing this loads no LangChain."""

import asyncio
from dataclasses import replace

from clozebot.bot.agent.privacy import without_names
from clozebot.bot.agent.turn import Turn
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import Screen, block, note, with_opening
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.store import Store
from clozebot.bot.store.exchanges import Exchange
from clozebot.tools.libraries import import_alone
from clozebot.tools.llm import LLM, LLMError

_REMEMBERED_CHARACTERS = 600
_CAUTIONS = {
    "post": "Only the Post button below posts this.",
    "void": "Only a button below regrades this.",
    "close": "Only the button below closes the test.",
    **dict.fromkeys(("delete", "expel", "forget"), "Nothing is deleted until you confirm it with a button."),
}


def conversation_with_agent(store: Store, tools: Toolbox, jobs: JobQueue | None = None) -> Conversation:
    return with_agent(Conversation(store, tools, jobs), tools.llm)


def with_agent(conversation: Conversation, llm: LLM | None) -> Conversation:
    """With no LLM there is no agent, and everything else works."""
    if llm:
        conversation.asking.agent = LangChainAgent(conversation.store, conversation)
    return conversation


class LangChainAgent:
    def __init__(self, store: Store, conversation: Conversation) -> None:
        self._store, self._conversation = store, conversation

    async def answer(self, request: Request, words: str, llm: LLM, fallback: Screen) -> Screen:
        llm.check()
        llm.meter.check()
        await request.show(Screen([block("Thinking…")], is_progress=True))
        await asyncio.to_thread(import_alone, "clozebot.bot.agent.graph")  # seconds, the first time
        from clozebot.bot.agent.graph import reply_to

        words, thread = without_names(words), request.channel.thread_key if request.channel else ""
        turn = Turn(request, self._store, self._conversation, llm)
        try:
            reply = await reply_to(words, await self._store.exchanges.recent(request.member, thread), turn)
        except LLMError as error:
            if turn.screen is None:
                raise
            return with_opening(replace(turn.screen, files=[*turn.files.values()]), note(str(error)))
        if reply:
            await self._store.exchanges.add(request.member, thread, Exchange(words, reply[:_REMEMBERED_CHARACTERS]))
        reply = reply or ("" if turn.screen or fallback.blocks else "I have no answer to that.")
        screen = replace(turn.screen or fallback, files=[*turn.files.values()])
        # A model may gloss over a refusal, or claim to have posted, so the facts stand under its words.
        verbs = {button.action.partition(":")[0] for button in screen.buttons}
        cautions = dict.fromkeys(caution for verb, caution in _CAUTIONS.items() if verb in verbs)
        facts = " ".join(filter(None, [turn.refusal, *cautions]))
        return with_opening(with_opening(screen, note(facts)), block(reply))
