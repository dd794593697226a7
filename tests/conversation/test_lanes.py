"""What waits for what in the job queue."""

import asyncio
import threading
from dataclasses import replace

import pytest

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.jobs import Busy, JobQueue, Kind
from clozebot.tools import LLM
from clozebot.tools.judge.llm import ASKING_STAGE
from samples import TYPED, StandInGenerator
from talking import User, until


class Work:
    """A job that reports its `stage` until it may end."""

    def __init__(self, queue, name, kind):
        self.stage, self.status, self.has_begun, self.may_end = "Working", None, False, threading.Event()
        self.task = asyncio.create_task(self._queue(queue, name, kind))

    async def _queue(self, queue, name, kind):
        async def on_status(status):
            self.status = status

        with queue.place(f"{name} {kind}", Member("test", name, name), kind) as job:
            await queue.run(job, self._work, on_status)

    def _work(self, progress):
        self.has_begun = True
        while not self.may_end.wait(0.005):
            progress(self.stage, 0)


@pytest.fixture
def queue():
    """It seldom polls, so a job that starts has been woken."""
    return JobQueue(report_seconds=60, llm_jobs=1)


@pytest.fixture
async def add(queue):
    added = []

    async def add(name, kind=Kind.MAKE):
        added.append(work := Work(queue, name, kind))
        await until(lambda: work.status)
        return work

    yield add
    for work in added:
        work.task.cancel()
    await asyncio.gather(*(work.task for work in added), return_exceptions=True)


async def test_each_lane_has_its_own_width_and_order(add):
    kinds = [Kind.MAKE, Kind.SOLVE, Kind.ASSESS, Kind.EDIT, Kind.NGRAM, Kind.EDIT, Kind.LLM_JUDGE, Kind.LLM_JUDGE]
    works = [await add(str(number), kind) for number, kind in enumerate(kinds)]
    assert [work.status.ahead for work in works] == [0, 1, 2, 0, 0, 2, 0, 1]
    works[0].may_end.set()
    await until(lambda: works[1].has_begun)
    assert not any(works[place].has_begun for place in (2, 5, 7))


async def test_more_long_jobs_start_once_a_gpu_is_found(queue, add):
    works = [await add(name) for name in "abcd"]
    queue.run_at_once(3)
    await until(lambda: works[1].has_begun and works[2].has_begun)
    assert not works[3].has_begun


async def test_a_job_that_turns_to_the_llm_gives_up_the_models_if_that_lane_has_room(add):
    first, second, third = [await add(name) for name in "abc"]
    first.stage = second.stage = ASKING_STAGE
    await until(lambda: second.has_begun)
    await asyncio.sleep(0.05)
    assert not (first.task.done() or third.has_begun)
    first.may_end.set()
    await until(lambda: third.has_begun)


async def test_a_member_has_one_quick_job_beside_another_and_both_can_be_cancelled(queue, add):
    await add("ana")
    await add("ana", Kind.EDIT)
    ana = Member("test", "ana", "ana")
    for kind in (Kind.NGRAM, Kind.LLM_JUDGE):
        with pytest.raises(Busy), queue.place("more", ana, kind):
            pass
    await queue.cancel_for(ana)
    assert not (queue.has("ana make") or queue.has("ana edit"))


async def test_edits_ngrams_and_the_llm_judge_do_not_wait_for_a_generation(store, generator):
    tools = replace(StandInGenerator().toolbox, generate=generator, llm=LLM("judge"))
    conversation = Conversation(store, tools, JobQueue(report_seconds=0.02))
    tess = User(conversation, "tess", is_admin=True)
    await tess.make()
    head = User(conversation, "head", is_admin=True)
    await head.command("solve", TYPED)
    generator.may_finish.clear()
    making = asyncio.create_task(User(conversation).make())
    await until(lambda: generator.calls == 2)
    async with asyncio.timeout(10):
        assert "This is the new gap" in await tess.fill_in("Add a gap", word="jar")
        assert "3 gaps solved" in await head.press("Solve with n-grams")
        assert "3 items judged" in await head.press("Judge the items")
    keyless = asyncio.create_task(head.command("judge", TYPED.partition("Answers")[0]))
    await until(lambda: "1 test ahead" in head.text)
    generator.may_finish.set()
    await asyncio.gather(making, keyless)
