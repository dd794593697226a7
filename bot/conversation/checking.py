"""From a pasted test or a file to its solution or its judgement."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from clozebot.bot.conversation import checking_screens
from clozebot.bot.conversation.budget import Budget
from clozebot.bot.conversation.homework import Homework
from clozebot.bot.conversation.jobs import Cancelled, JobQueue, Kind
from clozebot.bot.conversation.refusals import found
from clozebot.bot.conversation.requests import Request, Upload
from clozebot.bot.conversation.screens import Screen
from clozebot.bot.conversation.teaching.desk import Desk
from clozebot.bot.conversation.toolbox import Checker, Toolbox
from clozebot.bot.store import Store
from clozebot.bot.store.checks import Check
from clozebot.tools.cloze import ClozeTest
from clozebot.tools.errors import ClozebotError, InputError
from clozebot.tools.formats.cloze_tests import file_looks_like_test, looks_like_test, parse_test_file, parse_tests
from clozebot.tools.formats.limits import MAX_WORDS
from clozebot.tools.llm import LLMError

# One job holds up everyone's queue.
MAX_GAPS = 150
_CANCELLED = "Cancelled. Your test is kept."


class Checking:
    """A `task` is judge, judge-locally, solve or ngram."""

    def __init__(
        self, store: Store, tools: Toolbox, jobs: JobQueue, desk: Desk, homework: Homework, budget: Budget
    ) -> None:
        self._checks = store.checks
        self._budget, self._verdicts = budget, store.verdicts
        self._tools, self._jobs, self._desk, self._homework = tools, jobs, desk, homework

    async def command(self, request: Request, task: str, text: str, upload: Upload | None) -> Screen | None:
        if not (upload or text.strip()):
            return checking_screens.test_form(task)
        return await self.submit(request, task, text, upload)

    async def submit(self, request: Request, task: str, text: str, upload: Upload | None) -> Screen | None:
        return await self._run(request, task, await self.keep(request, text, upload))

    async def keep(self, request: Request, text: str, upload: Upload | None) -> Check:
        return await self._add(request, await _read(text, upload))

    async def offer(self, request: Request, tests: list[ClozeTest]) -> Screen:
        return checking_screens.offer(await self._add(request, tests))

    async def judge_draft(self, request: Request, test_id: str) -> Screen | None:
        return await self._run(request, "judge", await self.add_draft(request, test_id))

    async def add_draft(self, request: Request, test_id: str) -> Check:
        return await self._add(request, [(await self._desk.find(request, test_id)).test])

    async def run(self, request: Request, task: str, check_id: str) -> Screen | None:
        return await self._run(request, task, await self.get(request, check_id))

    async def _run(self, request: Request, task: str, check: Check) -> Screen | None:
        """Do the task, showing its progress. Whatever goes wrong, the test stays one press away."""
        kind = await self._kind(request, task, check)
        if self._jobs.has(check.id):
            return None  # an earlier press is still drawing this screen
        try:
            with self._jobs.place(check.id, request.member, kind) as job:
                async with self._tool(request, task) as tool:
                    result = await self._jobs.run(
                        job,
                        lambda progress: tool(check.tests, progress=progress),
                        lambda status: request.show(checking_screens.progress(check, task, status)),
                    )
        except (Cancelled, ClozebotError) as error:
            return checking_screens.setback(check, str(error) or _CANCELLED, llm_failed=isinstance(error, LLMError))
        return checking_screens.result(await self._checks.finish(check, result), 0)

    async def cancel(self, request: Request, check_id: str) -> Screen:
        check = found(await self._checks.get(request.member, check_id))
        await self._jobs.cancel(check.id)
        return checking_screens.offer(check, _CANCELLED)

    async def show(self, request: Request, check_id: str, page: int) -> Screen:
        return checking_screens.result(await self.get(request, check_id), page)

    async def _add(self, request: Request, tests: list[ClozeTest]) -> Check:
        gaps, words = sum(len(test.gaps) for test in tests), sum(len(test.text.split()) for test in tests)
        if not gaps:
            raise InputError("That test has no gaps.")
        if gaps > MAX_GAPS or words > MAX_WORDS:
            raise InputError(f"That is too much for one go. Give me up to {MAX_GAPS} gaps and {MAX_WORDS:,} words.")
        await self._homework.refuse_copies(request, tests)
        return await self._checks.add(request.member, tests)

    async def get(self, request: Request, check_id: str) -> Check:
        """The test may have been posted since it was pasted."""
        check = found(await self._checks.get(request.member, check_id))
        await self._homework.refuse_copies(request, check.tests)
        return check

    async def _kind(self, request: Request, task: str, check: Check) -> Kind:
        if task == "judge" and all(test.has_key for test in check.tests) and await self._budget.judge_of(request):
            return Kind.LLM_JUDGE
        return Kind(task.removesuffix("-locally"))

    @asynccontextmanager
    async def _tool(self, request: Request, task: str) -> AsyncIterator[Checker]:
        if task == "judge":
            async with self._budget.judge_for(request) as llm:
                yield partial(self._tools.judge, llm=llm, cache=self._verdicts.folder_of(request.member))
        elif task == "judge-locally":
            yield partial(self._tools.judge, llm=None, cache=None)
        else:
            yield self._tools.solve if task == "solve" else self._tools.solve_with_ngrams


async def tests_in(text: str, upload: Upload | None) -> list[ClozeTest]:
    """The tests in a message, or none if it is more likely a passage. A faulty test gets its own refusal."""
    if upload:
        is_test = await asyncio.to_thread(file_looks_like_test, await upload.fetch(), upload.name)
    else:
        is_test = await asyncio.to_thread(looks_like_test, text)
    return await _read("" if upload else text, upload) if is_test else []


async def _read(text: str, upload: Upload | None) -> list[ClozeTest]:
    if upload is None:
        return await asyncio.to_thread(parse_tests, text)
    if text.strip():
        raise InputError("There is both a pasted test and a file. Give one of them.")
    return await asyncio.to_thread(parse_test_file, await upload.fetch(), upload.name)
