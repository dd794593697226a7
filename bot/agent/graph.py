"""The LangChain agent for one turn: its model, its prompt and its memory."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ToolCallLimitMiddleware
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain.agents.middleware.tool_call_limit import ToolCallLimitExceededError
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_openai import ChatOpenAI
from langsmith import tracing_context

from clozebot.bot.agent.actions import useful_actions
from clozebot.bot.agent.limits import MAX_MODEL_CALLS, MAX_TOOL_CALLS, Limits
from clozebot.bot.agent.turn import Halt, Turn
from clozebot.bot.store.exchanges import Exchange
from clozebot.prompts import load_prompt
from clozebot.tools.llm import LLM, LLMError

PROMPT = "v2"


async def reply_to(words: str, memory: Sequence[Exchange], turn: Turn) -> str:
    """The model's last words, which are none if a job halted the turn. Raises LLMError."""
    messages: list[AnyMessage] = [m for e in memory for m in (HumanMessage(e.words), AIMessage(e.reply))]
    messages.append(HumanMessage(words))
    # The same for every step of the turn, so that a server can cache the start of the conversation.
    agent = await asyncio.to_thread(_agent, turn.llm, await useful_actions(turn), await turn.situation())
    try:
        # A LANGSMITH_TRACING left on for another program would send every message to a third party.
        with tracing_context(enabled=False):
            state = await agent.ainvoke({"messages": messages}, context=turn)
    except Halt:
        return ""
    except ModelCallLimitExceededError, ToolCallLimitExceededError:
        raise LLMError("That took too many steps, so I stopped.") from None
    lines = str(state["messages"][-1].text).strip().splitlines()
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


@lru_cache(4)
def _model(llm: LLM) -> ChatOpenAI:
    return ChatOpenAI(
        model=llm.model,
        api_key=llm.bearer,
        base_url=llm.base_url,
        # Always set, or the model's name would choose, and some models take tools on one API only.
        use_responses_api=llm.api == "responses",
        store=False,
        temperature=llm.temperature,
        disable_streaming=True,
        max_retries=0,  # it would retry exhausted quota too
        timeout=llm.timeout,
        max_completion_tokens=llm.max_tokens,
    )


def _agent(llm: LLM, actions: list[BaseTool], situation: str) -> Runnable[Any, Any]:
    middleware: list[Any] = [
        ModelCallLimitMiddleware(run_limit=MAX_MODEL_CALLS, exit_behavior="error"),
        ToolCallLimitMiddleware(run_limit=MAX_TOOL_CALLS, exit_behavior="error"),
        Limits(),
    ]
    prompt = f"{load_prompt('agent', PROMPT)}\n\n{situation}"
    return create_agent(_model(llm), actions, system_prompt=prompt, middleware=middleware, context_schema=Turn)
