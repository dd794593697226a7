"""Free speech on every front, through the real SDKs and the real LLM clients, on both of OpenAI's APIs."""

import json
from importlib import import_module

import pytest

from clozebot.bot.library import starter_tests
from openai_fake import Failure, Reply, call
from samples import CLUES, PASSAGE, TYPED
from talking import until

REQUEST = "give me three Long-inference items from this, B1, and post them for Friday"


@pytest.fixture(params=["terminal", "discord", "slack"])
async def world(request, database_path, generator, model, monkeypatch):
    async with import_module(f"{request.param}_world").open_world(database_path, generator, monkeypatch) as opened:
        yield opened


async def test_a_teacher_asks_for_items_and_a_student_asks_why(world, model):
    tess, ana = world.person("tess", is_admin=True), world.person("ana")
    world.clock.set("2030-01-08T12:00Z")
    both = [("generate_cloze", {"count": 3, "level": "B1"}), ("post_test", {"due": "Friday"})]
    model.queue(Reply(calls=both), "Voilà votre test.")
    text = await tess.mention(f"{REQUEST}:\n{PASSAGE}")
    assert text.startswith("Voilà votre test.") and "A poor ✓" in text
    assert (world.generator.asked["count"], world.generator.asked["level"]) == (3, "B1")
    assert model.requests[0].user.endswith(REQUEST)
    assert not any("Start" in post.buttons or "poor" in post.text for post in world.posts)
    await tess.press("Post here, due Friday 11 January")
    assert "Due Friday 11 January at 23:59" in world.posts[-1].text

    await ana.start_posted()
    await ana.press("B")
    model.queue(call("explain_answer", number=1), "Few flowers mean little honey.")
    text = await ana.command("ask", "why was number 1 wrong?")
    assert "Few flowers mean little honey." in text and "you chose B, zebra" in text
    assert CLUES["poor"] in model.requests[-1].said_by("tool")[0]
    assert "Question 2 of 3" in await ana.press("Next question")

    sent = json.dumps([request.body for request in model.requests])
    assert not any(
        private in sent for private in ("Tomas", "tess", '"ana', "you chose", "right so far", *world.ids_of(tess))
    )


async def test_a_direct_message_is_answered_and_remembered_after_a_restart(world, model):
    ana = world.person("ana")
    model.queue(call("practice", level="B1"), "Here is one.")
    assert "Question 1" in await ana.paste("quiz me on something, please")
    await world.restart()
    model.queue(call("practice", level="harder"), "This is B2.")
    assert next(t.title for t in starter_tests() if t.level == "B2") in await ana.paste("quiz me on something harder")
    assert model.requests[-1].messages[1:3] == [("user", "quiz me on something, please"), ("assistant", "Here is one.")]


async def test_progress_shows_while_a_tool_runs(world, model):
    ana = world.person("ana")
    model.queue(call("solve_item"), "Look at number 3.")
    world.generator.may_finish.clear()
    await ana.answer_to(ana.send_message(f"Can you check this test?\n{TYPED}"), wait=False)
    await until(lambda: "Solving: Roof Bees" in ana.screen.text and "Cancel" in ana.screen.buttons)
    world.generator.may_finish.set()
    await until(lambda: "Look at number 3." in ana.screen.text)
    assert "The key may be wrong" in ana.screen.text


async def test_out_of_credit_the_passage_is_kept_and_the_buttons_work(world, model):
    ana = world.person("ana")
    model.queue(Failure(429, "insufficient_quota"))
    assert "quota is used up" in await ana.paste(f"Make two gaps, please:\n{PASSAGE}")
    assert "2 gaps" in await ana.press("Make 2 gaps")
    assert "Right" in await ana.press("Start", "A")
    assert len(model.requests) == 1
