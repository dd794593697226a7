"""Turning what the `openai` client raises into one line that says what to do."""

import openai

from clozebot.tools.llm.connection import LLM
from clozebot.tools.llm.errors import Fault, LLMError

FILTERED = "The LLM server's content filter blocked the request."
REFUSED = "The LLM refused to answer."
CUT_OFF = "The LLM's answer was cut off. Raise CLOZEBOT_LLM_MAX_TOKENS, or the server's context."
ODD_REPLY = "The LLM server's reply is not in OpenAI's format. Check OPENAI_BASE_URL."
_OUT_OF_CREDIT = ("insufficient_quota", "credit_balance", "spend_limit", "billing")
_FILTERS = ("content_filter", "content_policy", "invalid_prompt")
_TOO_LONG = ("context_length", "context_size")


def explain(error: openai.APIError | TimeoutError, llm: LLM) -> LLMError:
    if isinstance(error, TimeoutError | openai.APITimeoutError):
        message = f"The LLM did not answer within {llm.timeout:g} s. Try again, or raise CLOZEBOT_LLM_TIMEOUT."
        return LLMError(message, Fault.SERVICE)
    if isinstance(error, openai.APIStatusError):
        return explain_status(error.status_code, f"{error.type} {error.code}", llm, _retry_after(error))
    return LLMError(f"The LLM server at {llm.host} cannot be reached. Check it and OPENAI_BASE_URL.", Fault.SERVICE)


def explain_status(status: int, code: str, llm: LLM, retry_after_seconds: float = 0) -> LLMError:
    # Exhausted quota comes as a 429 too, and only its code tells it from a rate limit.
    if status == 402 or any(sign in code for sign in _OUT_OF_CREDIT):
        return LLMError("The LLM account's quota is used up. Add credit, or raise its spending limit.")
    if any(sign in code for sign in _FILTERS):
        return LLMError(FILTERED, Fault.ANSWER)
    if any(sign in code for sign in _TOO_LONG):
        return LLMError("The request does not fit the LLM's context. Give the server a larger one.")
    if status in (401, 403):
        return LLMError(f"The LLM server refused the key (HTTP {status}). Check OPENAI_API_KEY.")
    if status in (404, 405):
        return LLMError(
            f"The LLM server has no such model or API (HTTP {status}). "
            "Check CLOZEBOT_LLM_MODEL, OPENAI_BASE_URL and CLOZEBOT_LLM_API."
        )
    if status == 429:
        return LLMError(
            "The LLM server's rate limit was reached. Try again later, or lower CLOZEBOT_LLM_CONCURRENCY.",
            Fault.SERVICE,
            retry_after_seconds,
        )
    if status in (408, 409) or status >= 500:
        return LLMError(f"The LLM server failed (HTTP {status}). Try again later.", Fault.SERVICE, retry_after_seconds)
    return LLMError(
        f"The LLM server rejected the request (HTTP {status}). "
        "Check that CLOZEBOT_LLM_MODEL supports structured output and tools, and allows CLOZEBOT_LLM_MAX_TOKENS."
    )


def _retry_after(error: openai.APIStatusError) -> float:
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            return max(0.0, float(error.response.headers[header]) / per_second)
        except KeyError, ValueError:
            continue
    return 0
