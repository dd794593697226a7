"""A passage that a member has made a test from before."""

import asyncio
from dataclasses import replace

import pytest

from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.conversation.requests import Message, Submit
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.settings import load_settings
from clozebot.tools import LLM, generate, judge
from samples import PASSAGE, TYPED, make_test
from talking import User, until


def start(store, generator, version="1"):
    return Conversation(store, replace(generator.toolbox, version=version), JobQueue(places=2, report_seconds=0.02))


@pytest.fixture
def conversation(store, generator):
    return start(store, generator)


async def test_it_is_a_new_draft_at_once_even_when_the_queue_is_full(conversation, tess, generator):
    first, draft = tess.text, tess.action("More")
    await tess.fill_in("Add a gap", word="jar")
    generator.may_finish.clear()
    waiting = asyncio.create_task(User(conversation, "ben").make())
    await until(lambda: generator.calls == 3)
    assert await tess.make() == first and tess.action("More") != draft
    assert generator.calls == 3 and not waiting.done()
    generator.may_finish.set()
    await waiting


async def test_another_request_member_workspace_or_release_is_made_anew(conversation, store, tess, generator):
    for fields in ({"count": "2"}, {"style": "B1"}, {"words": "poor"}, {"passage": f"Roof Bees\n\n{PASSAGE}"}):
        await tess.send(Submit("make", {"passage": PASSAGE, "count": "3", **fields}))
    await User(conversation, "head", is_admin=True).make()
    await User(conversation, "tess", workspace="other", is_admin=True).make()
    await User(start(store, generator, "2"), "tess").make()
    assert generator.calls == 8
    await User(start(store, generator), "tess").make()
    assert generator.calls == 8


async def test_it_is_no_way_round_a_posted_test(conversation, tess):
    ana = User(conversation)
    await ana.make(count="2")
    await ana.send(Message(PASSAGE))
    await tess.press("Post to this channel")
    assert "Finish the test first" in await ana.press("Make 2 gaps")
    assert "Finish the test first" in await ana.make(count="2")


async def test_a_check_that_was_cut_short_is_made_again_and_a_whole_one_is_not(store, generator):
    def cut_short(passage, count, *, llm, **_):
        llm.meter.add_setback()
        return make_test()

    await User(start(store, generator), "tess", is_admin=True).make()
    generator.llm, generator.real = LLM("judge"), cut_short
    tess = User(start(store, generator), "tess", is_admin=True)
    await tess.make()
    generator.real = None
    await tess.make()
    await tess.make()
    assert generator.calls == 3


async def test_with_the_real_toolbox_nothing_outlives_a_deletion(store, database_path, monkeypatch):
    made = []
    monkeypatch.setattr(generate, "_make", lambda *_: made.append(1) or make_test())
    monkeypatch.setattr(judge, "_judge_locally", lambda tests, *_: tests)
    tess = User(Conversation(store, Toolbox.from_settings(load_settings())), "tess", is_admin=True)

    def files(folder):
        return [path.read_bytes() for path in folder.rglob("*") if path.is_file()]

    await tess.make()
    await tess.press("More", "Delete", "Yes, delete it")
    assert b"Tomas" not in b"".join(files(database_path.parent))
    await tess.make()
    await tess.make()
    await tess.command("judge", TYPED)
    assert len(made) == 2 and len(files(store.verdicts.folder)) == 1
    await tess.force("forget:here")
    assert files(store.verdicts.folder) == []
