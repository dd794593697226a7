"""From a pasted passage or a file to a stored test."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from clozebot.bot.classroom.recipes import Recipe, parse_recipe, recipe_fields
from clozebot.bot.conversation import making_screens
from clozebot.bot.conversation.budget import Budget
from clozebot.bot.conversation.errands import Errands
from clozebot.bot.conversation.homework import Homework
from clozebot.bot.conversation.jobs import Cancelled, Job, JobQueue, Kind
from clozebot.bot.conversation.making_again import EarlierTests
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.refusals import found
from clozebot.bot.conversation.requests import Request, Upload
from clozebot.bot.conversation.screens import Screen
from clozebot.bot.conversation.shelf import Shelf
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.store import Store
from clozebot.bot.store.orders import Order
from clozebot.tools import describe_suitability
from clozebot.tools.cloze import ClozeTest, Passage
from clozebot.tools.errors import ClozebotError, InputError
from clozebot.tools.formats.passages import parse_passage, parse_passage_file
from clozebot.tools.formats.plain_text import describe
from clozebot.tools.generate import parse_gap_count

_CANCELLED = "Cancelled. Your passage is kept, in case you want the test after all."


class Making:
    def __init__(
        self, store: Store, tools: Toolbox, jobs: JobQueue, shelf: Shelf, homework: Homework, budget: Budget
    ) -> None:
        self._orders, self._tests, self._verdicts = store.orders, store.tests, store.verdicts
        self._budget, self._errands, self._earlier = budget, Errands(jobs), EarlierTests(store, tools.version)
        self._tools, self._jobs, self._shelf, self._homework = tools, jobs, shelf, homework

    async def command(self, request: Request, argument: str, upload: Upload | None) -> Screen | None:
        """`argument` is a recipe, a passage, or nothing."""
        fields = recipe_fields(argument)
        if upload:
            return await self.make(request, "", upload, {"count": argument} if fields is None else fields)
        if fields is None and len(argument.split()) > 1:
            return await self.offer(request, argument, None)
        return making_screens.passage_form(parse_recipe({"count": argument} if fields is None else fields))

    async def offer(self, request: Request, text: str, upload: Upload | None) -> Screen:
        """With a file, the text is only a message about it."""
        return making_screens.offer(await self.order(request, await _read("" if upload else text, upload)))

    async def make(
        self, request: Request, text: str, upload: Upload | None, fields: Mapping[str, str]
    ) -> Screen | None:
        order = await self.order(request, await _read(text, upload))
        try:
            recipe = parse_recipe(fields)
        except InputError as error:
            return making_screens.offer(order, str(error))
        return await self.fill(request, order._replace(recipe=recipe))

    async def recipe_form(self, request: Request, order_id: str) -> Screen:
        return making_screens.recipe_form(found(await self._orders.get(request.member, order_id)))

    async def follow_recipe(self, request: Request, order_id: str, fields: Mapping[str, str]) -> Screen | None:
        order = found(await self._orders.get(request.member, order_id))
        return await self.fill(request, order._replace(recipe=parse_recipe(fields)))

    async def generate(self, request: Request, order_id: str, gaps: int) -> Screen | None:
        """With 0 `gaps`, as many as the recipe gives by default."""
        if (order := await self._orders.get(request.member, order_id)) is None:
            return await self._shelf.open(request, order_id)  # an earlier press filled it
        recipe = order.recipe._replace(gaps=parse_gap_count(gaps) if gaps else None)
        return await self.fill(request, order._replace(recipe=recipe))

    async def fill(self, request: Request, order: Order) -> Screen | None:
        """Make the test, showing its progress. Whatever goes wrong, the passage stays one press away."""
        await self._homework.refuse_copies(request, [order.passage])  # it may have been posted since
        earlier = await self._earlier.find(request.member, order, await self._budget.judge_of(request))
        if self._jobs.has(order.id):
            return None  # an earlier press is still drawing this screen
        try:
            if earlier:
                await self._tests.add(order.id, request.member, earlier, order.recipe.level)
            else:
                with self._jobs.place(order.id, request.member, Kind.MAKE) as job:
                    await self._fill(request, order, job)
        except (Cancelled, ClozebotError) as error:
            return await self._offer_again(order, str(error) or _CANCELLED)
        return await self._shelf.open(request, order.id)

    async def cancel(self, request: Request, order_id: str) -> Screen:
        if await self._orders.get(request.member, order_id):
            await self._jobs.cancel(order_id)
        if order := await self._orders.get(request.member, order_id):
            return await self._offer_again(order, _CANCELLED)
        return await self._shelf.open(request, order_id)  # it was ready before the press came

    async def assess_text(self, request: Request, text: str, upload: Upload | None) -> Screen | None:
        if not (upload or text.strip()):
            return making_screens.assessment_form()
        return await self.assess(request, (await self.order(request, await _read(text, upload))).id)

    async def assess(self, request: Request, order_id: str) -> Screen | None:
        order = found(await self._orders.get(request.member, order_id))
        await self._homework.refuse_copies(request, [order.passage])
        if self._errands.is_running(request.member, order.id):
            return None
        try:
            title, work = f"Assessing: {name_of(order.passage)}", partial(self._tools.assess, order.passage)
            suitability = await self._errands.run(
                request, order.id, title, lambda progress: work(progress=progress), Kind.ASSESS
            )
        except (Cancelled, ClozebotError) as error:
            return await self._offer_again(order, str(error) or _CANCELLED)
        excerpt = None
        if suitability.excerpt:
            excerpt = await self.order(request, order.passage.model_copy(update={"text": suitability.excerpt}))
        return making_screens.assessment(order, describe_suitability(suitability), excerpt)

    async def order(self, request: Request, passage: Passage) -> Order:
        await self._homework.refuse_copies(request, [passage])
        return await self._orders.add(request.member, passage, Recipe())

    async def order_again(self, request: Request, test: ClozeTest) -> Order:
        return await self.order(request, Passage(id=test.id, title=test.title, text=test.passage))

    async def _fill(self, request: Request, order: Order, job: Job) -> None:
        await self._orders.mark(order, "started")
        recipe, cache = order.recipe, self._verdicts.folder_of(request.member)
        async with self._budget.judge_for(request) as llm:
            test = await self._jobs.run(
                job,
                lambda progress: self._tools.generate(
                    order.passage,
                    order.gaps,
                    words=recipe.words,
                    level=recipe.level,
                    options=recipe.options,
                    mix=recipe.mix,
                    llm=llm,
                    cache=cache,
                    progress=progress,
                ),
                lambda status: request.show(making_screens.progress(order, status)),
            )
        if not test.gaps:
            raise InputError(describe(test))
        await self._tests.add(order.id, request.member, test, recipe.level)
        if not (llm and llm.meter.setbacks):
            await self._earlier.note(request.member, order, llm, test)

    async def _offer_again(self, order: Order, remark: str) -> Screen:
        await self._orders.mark(order, "offered")
        return replace(making_screens.offer(order, remark), is_setback=True)


async def _read(text: str, upload: Upload | None) -> Passage:
    if upload is None:
        return await asyncio.to_thread(parse_passage, text)
    if text.strip():
        raise InputError("There is both a pasted passage and a file. Give one of them.")
    passage, *others = await asyncio.to_thread(parse_passage_file, await upload.fetch(), upload.name)
    if others:
        raise InputError("That file holds several passages. Give me one at a time.")
    return passage
