"""What one request may spend, and what becomes of a call that fails."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, cast

import openai
from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.types import Command

from clozebot.bot.agent.turn import Turn
from clozebot.tools.errors import ClozebotError
from clozebot.tools.llm import Fault, LLMError
from clozebot.tools.llm.failures import CUT_OFF, FILTERED, ODD_REPLY, REFUSED, explain

MAX_MODEL_CALLS = 5
MAX_TOOL_CALLS = 6
MAX_REQUEST_TOKENS = 30_000
RETRY_SECONDS = 1.0
_MAX_RETRY_SECONDS = 5

CallModel = Callable[[ModelRequest[Turn]], Awaitable[ModelResponse[Any]]]
CallTool = Callable[[ToolCallRequest], Awaitable[ToolMessage | Command[Any]]]


class Limits(AgentMiddleware[AgentState[Any], Turn]):
    async def awrap_model_call(self, request: ModelRequest[Turn], handler: CallModel) -> ModelResponse[Any]:
        """Someone is waiting, so a busy server gets one more try and no more."""
        try:
            return await _call(request, handler)
        except LLMError as error:
            turn = request.runtime.context
            is_late = turn.model_seconds >= turn.llm.timeout or error.retry_after_seconds > _MAX_RETRY_SECONDS
            if error.fault is not Fault.SERVICE or is_late:
                raise
            await asyncio.sleep(max(error.retry_after_seconds, RETRY_SECONDS))
        return await _call(request, handler)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: CallTool) -> ToolMessage | Command[Any]:
        """A model asks for "make it, and post it" in one step, and LangChain starts both at once, in any order."""
        turn, call_id = cast(Turn, request.runtime.context), request.tool_call["id"]
        async with turn.call_finished:
            await turn.call_finished.wait_for(lambda: turn.calls_due[0] == call_id)
            try:
                result = await handler(request)
            except ClozebotError as error:
                turn.refusal = str(error)
                result = ToolMessage(f"Refused: {error}", tool_call_id=call_id, status="error")
            # A halt skips this, so the later calls wait until LangChain cancels them.
            del turn.calls_due[0]
            turn.call_finished.notify_all()
        return result


async def _call(request: ModelRequest[Turn], handler: CallModel) -> ModelResponse[Any]:
    turn = request.runtime.context
    llm, started = turn.llm, time.monotonic()
    llm.meter.check()
    if llm.meter.used >= MAX_REQUEST_TOKENS:
        raise LLMError("That took too many tokens, so I stopped.")
    try:
        async with asyncio.timeout(llm.timeout - turn.model_seconds):
            response = await handler(request)
    except (openai.APIError, TimeoutError) as error:
        raise explain(error, llm) from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:  # LangChain does not validate replies
        raise LLMError(ODD_REPLY, Fault.SERVICE) from error
    finally:
        turn.model_seconds += time.monotonic() - started
    for message in response.result:
        if isinstance(message, AIMessage):
            sent = [*filter(None, [request.system_message]), *request.messages, message]
            usage = message.usage_metadata
            llm.meter.add(usage and usage["total_tokens"], sum(len(each.text) for each in sent))
            _check_finished(message)
            turn.calls_due = [call["id"] for call in message.tool_calls]
    return response


def _check_finished(message: AIMessage) -> None:
    details = message.response_metadata
    stop = (details.get("incomplete_details") or {}).get("reason") or details.get("finish_reason")
    if stop in ("content_filter", "length", "max_output_tokens"):
        raise LLMError(FILTERED if stop == "content_filter" else CUT_OFF, Fault.ANSWER)
    if message.additional_kwargs.get("refusal") or any(part["type"] == "refusal" for part in message.content_blocks):
        raise LLMError(REFUSED, Fault.ANSWER)
    if message.invalid_tool_calls:
        raise LLMError("The LLM wrote a tool call that cannot be read.", Fault.ANSWER)
