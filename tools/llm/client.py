"""One structured call, on either API."""

import asyncio
from typing import Self

import openai
from pydantic import ValidationError

from clozebot.tools.llm.connection import LLM
from clozebot.tools.llm.errors import Fault, LLMError
from clozebot.tools.llm.failures import explain
from clozebot.tools.llm.question import Form, Question
from clozebot.tools.llm.replies import answer_in, tokens_in


class Client:
    """Use it in `async with`. Raises LLMError if the settings cannot work."""

    def __init__(self, llm: LLM) -> None:
        llm.check()
        self._llm = llm
        # The client would retry a 429 that means exhausted quota, so retries are left to the caller.
        self._openai = openai.AsyncOpenAI(api_key=llm.bearer, base_url=llm.base_url, timeout=llm.timeout, max_retries=0)
        # Ollama reads only `max_tokens`, which OpenAI's reasoning models reject.
        self._sends_max_tokens = not llm.is_openai

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._openai.close()

    async def ask[F: Form](self, question: Question[F]) -> F:
        """Raises LLMError, whose `fault` says whether to ask again."""
        self._llm.meter.check()
        send = self._send_chat if self._llm.api == "chat" else self._send_responses
        try:
            # The client's own time-out starts again with every byte that arrives.
            async with asyncio.timeout(self._llm.timeout):
                body = await send(question)
        except (openai.APIError, TimeoutError) as error:
            raise explain(error, self._llm) from None
        self._llm.meter.add(tokens_in(body), len(question.instructions) + len(question.message) + len(body))
        try:
            return question.form.model_validate_json(answer_in(body, self._llm))
        except ValidationError as error:
            flaw = "was not valid JSON" if error.errors()[0]["type"] == "json_invalid" else "broke the schema"
            advice = "Check that CLOZEBOT_LLM_MODEL supports structured output."
            raise LLMError(f"The LLM's answer {flaw}. {advice}", Fault.ANSWER) from None

    async def _send_responses(self, question: Question[Form]) -> bytes:
        reply = await self._openai.responses.with_raw_response.create(
            model=self._llm.model,
            instructions=question.instructions,
            input=[{"role": "user", "content": question.message}],
            text={"format": {"type": "json_schema", "name": "answer", "strict": True, "schema": question.schema}},
            max_output_tokens=self._llm.max_tokens,
            store=False,
        )
        return reply.content

    async def _send_chat(self, question: Question[Form]) -> bytes:
        sends_max_tokens = self._sends_max_tokens
        try:
            reply = await self._openai.chat.completions.with_raw_response.create(
                model=self._llm.model,
                messages=[
                    {"role": "system", "content": question.instructions},
                    {"role": "user", "content": question.message},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "strict": True, "schema": question.schema},
                },
                max_tokens=self._llm.max_tokens if sends_max_tokens else openai.omit,
                max_completion_tokens=openai.omit if sends_max_tokens else self._llm.max_tokens,
                store=False,
            )
        except openai.BadRequestError as error:
            if not (sends_max_tokens and (error.param, error.code) == ("max_tokens", "unsupported_parameter")):
                raise
            # One of OpenAI's reasoning models, behind a proxy.
            self._sends_max_tokens = False
            return await self._send_chat(question)
        return reply.content
