import asyncio
from dataclasses import replace

import pytest

from clozebot.bot.agent.limits import MAX_MODEL_CALLS, MAX_REQUEST_TOKENS, Limits
from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.tokens import Tokens
from clozebot.bot.conversation.budget import Budget
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.store.exchanges import KEPT_EXCHANGES
from clozebot.tools import ModelError
from clozebot.tools.llm import LLMError
from openai_fake import HANG, Failure, Raw, Reply, call
from samples import PASSAGE, TYPED
from talking import User, until

HELLO = "hello there, bot"
MAKE = f"make a test from this:\n{PASSAGE}"


async def test_a_model_that_never_stops_is_stopped(model, ana):
    model.script = lambda _: call("show_stats")
    text = await ana.say(HELLO)
    assert "too many steps" in text and "not answered a question" in text
    assert len(model.requests) == MAX_MODEL_CALLS


async def test_a_flood_of_tool_calls_runs_none(model, generator, ana):
    model.queue(Reply(calls=[("generate_cloze", {})] * 30))
    assert "too many steps" in await ana.say(MAKE)
    assert generator.calls == 0


async def test_a_request_has_a_token_limit(model, ana):
    model.script = lambda _: replace(call("show_help"), tokens=(MAX_REQUEST_TOKENS // 2, 0))
    assert "too many tokens" in await ana.say(HELLO)
    assert len(model.requests) == 2


async def test_a_request_has_a_time_limit_and_a_user_has_one_request(model, generator, start):
    generator.llm = replace(generator.llm, timeout=1)
    ana = User(start())
    model.script = lambda _: HANG
    waiting = asyncio.create_task(ana.say(HELLO))
    await until(lambda: ana.screens)
    assert "still working" in await ana.say(HELLO)
    assert "did not answer within 1 s" in await waiting
    assert len(model.requests) <= 1


@pytest.mark.parametrize(
    ("reply", "words", "calls"),
    [
        (Failure(429, "insufficient_quota"), "quota is used up", 1),
        (Failure(401), "OPENAI_API_KEY", 1),
        (Failure(429), "rate limit", 2),
        (Failure(503), "HTTP 503", 2),
        (Raw(None), "cannot be reached", 2),
        (Raw(b"<html>Welcome</html>", "text/html"), "not in OpenAI's format", 2),
        (Raw(b"{}"), "not in OpenAI's format", 2),
        (Reply(refusal="No."), "refused", 1),
        (Reply("Half a", stop="length"), "cut off", 1),
        (Reply(calls=[("practice", "{level:")]), "cannot be read", 1),
    ],
)
async def test_a_fault_gives_its_cause_and_the_menu(model, ana, reply, words, calls):
    model.script = lambda _: reply
    assert words in await ana.say(HELLO)
    assert "Question 1" in await ana.press("Practice", "A2")
    assert len(model.requests) == calls


async def test_a_fault_after_a_tool_keeps_its_screen(model, tess):
    model.queue(call("generate_cloze"), Failure(401))
    assert "A poor ✓" in await tess.say(MAKE)


async def test_a_failed_job_is_not_started_again_by_the_model(model, generator, tess):
    generator.error = ModelError("No disk space.")
    model.script = lambda _: call("generate_cloze")
    assert "No disk space." in await tess.say(MAKE)
    assert generator.calls == len(model.requests) == 1


@pytest.fixture
def making_starts_late(monkeypatch):
    """LangChain starts a step's calls together, so any of them can be the first to arrive."""
    on_time = Limits.awrap_tool_call

    async def late(self, request, handler):
        await asyncio.sleep(0.1 * (request.tool_call["name"] == "generate_cloze"))
        return await on_time(self, request, handler)

    monkeypatch.setattr(Limits, "awrap_tool_call", late)


async def test_the_calls_of_one_step_run_in_the_order_given(model, tess, making_starts_late):
    model.queue(Reply(calls=[("generate_cloze", {}), ("no_such_tool", {}), ("post_test", {})]), "Done.")
    await tess.say(MAKE)
    await tess.press("Post to this channel")
    assert len(tess.posts) == 1 and "Refused" not in str(model.requests[-1].messages)


async def test_a_failed_job_stops_the_calls_after_it(model, generator, tess, making_starts_late):
    generator.error = ModelError("No disk space.")
    model.queue(Reply(calls=[("generate_cloze", {}), ("show_help", {}), ("generate_cloze", {})]))
    assert "No disk space." in await tess.say(MAKE)
    await asyncio.sleep(0.2)
    assert generator.calls == 1


async def test_when_the_llm_judge_fails_the_local_one_is_a_press_away(generator, tess):
    generator.error = LLMError("No credit.")
    assert "No credit." in await tess.command("judge", TYPED)
    generator.error = None
    assert "by the local judge" in await tess.press("Judge without the LLM")


async def test_daily_budgets_hold_for_a_user_a_workspace_and_the_bot_and_outlast_a_restart(model, generator, start):
    generator.daily_tokens = Tokens(user=100, workspace=200, bot=300)
    model.script = lambda _: Reply("Hi.", tokens=(100, 20))

    def say(name, workspace):
        return User(start(), name, workspace=workspace).say(HELLO)

    assert "Hi." in await say("ana", "school")
    assert "Your daily" in await say("ana", "her own")
    assert "Hi." in await say("ben", "school")
    assert "This workspace's daily" in await say("cy", "school")
    assert "Hi." in await say("dee", "college")
    assert "This bot's daily" in await say("eve", "club")
    assert len(model.requests) == 3
    report = await User(start(), "tess", is_admin=True).command("usage")
    assert "You today: 0 of 100" in report and "This workspace today: 240 of 200" in report
    assert "Only teachers" in await User(start()).command("usage")


async def test_memory_is_bounded_and_kept_apart_by_user_and_thread(model, tess, ana):
    model.script = lambda _: "Yes."
    for number in range(KEPT_EXCHANGES + 2):
        await ana.say(f"this is message {number}")
    assert model.requests[-1].said_by("user")[:-1] == [f"this is message {n + 1}" for n in range(KEPT_EXCHANGES)]
    ana.thread = "another"
    for user in (ana, tess):
        await user.say(HELLO)
        assert len(model.requests[-1].said_by("user")) == 1


async def test_an_endless_reply_is_cut_to_fit_and_holds_no_control_characters(model, tess):
    model.queue(call("generate_cloze"), "\x1b[2JWord. " * 2000)
    text = await tess.say(MAKE)
    assert "A poor ✓" in text and "\x1b" not in text


async def test_a_follow_up_works_on_the_newest_thing_or_the_one_named(model, generator, tess):
    await tess.say(PASSAGE)
    assert model.requests == []  # a bare passage needs no model
    model.queue(call("generate_cloze", count=3), "Done.", call("generate_cloze", count=1, level="A2"), "Done.")
    await tess.say("three gaps from that, please")
    first = model.requests[-1].said_by("tool")[0].split()[2].strip(".")
    assert "1 gap" in await tess.say("again, but one easy gap")
    model.queue(Reply(calls=[("pick", {"id": first}), ("judge_item", {})]), "Done.")
    assert "3 items judged" in await tess.say("check the first one")


async def test_work_that_overlaps_shares_one_budget(store, generator, model):
    budget = Budget(store, Roles(store), generator.llm, Tokens(user=900, workspace=100, bot=900))
    ana, ben = (Member("test", "school", name) for name in ("ana", "ben"))
    async with budget.spending(ben) as queued:
        async with budget.spending(ana) as running:
            running.meter.add(None, characters=400)
        with pytest.raises(LLMError, match="workspace"):
            queued.meter.check()


async def test_two_words_are_speech_unless_they_are_a_command_and_silence_still_shows_a_screen(model, ana):
    model.queue("")
    assert "no answer" in await ana.say("solve it")
    assert "Question 1" in await ana.say("practice a2") and len(model.requests) == 1
