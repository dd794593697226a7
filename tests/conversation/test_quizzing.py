import asyncio
import sqlite3
from contextlib import closing

import pytest

from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.requests import Press
from clozebot.bot.conversation.screens import Kind, Style
from clozebot.bot.library import starter_tests
from clozebot.bot.store import open_store
from samples import CLUES, make_test
from talking import User


@pytest.fixture
async def ana(conversation):
    """A student at the first question. The keys are A poor, B carry and C full."""
    user = User(conversation)
    await user.make()
    await user.press("Start")
    return user


async def take(user, store, test):
    stored = await store.tests.add("given", user.member, test)
    await user.send(Press(f"start:{stored.id}"))


async def test_a_question_shows_the_passage_with_every_gap_open(ana):
    assert "Question 1 of 3" in ana.text
    assert "Tomas kept bees" in ana.text and "could hardly (2) _____ them. They were (3) _____." in ana.text
    assert ana.labels == ["A", "B", "C", "D"]
    marked = [span.text for block in ana.screens[-1].blocks for span in block.spans if span.style is Style.CURRENT]
    assert marked == ["(1) _____"]


async def test_feedback_gives_the_verdict_the_key_and_the_clue(ana):
    text = await ana.press("B")
    assert "Wrong: you chose B, zebra. The answer is A, poor." in text
    assert [block.text for block in ana.screens[-1].blocks if block.kind is Kind.QUOTE] == [CLUES["poor"]]
    assert "He expected a poor harvest." in await ana.press("Next question")
    assert "Right: B, carry." in await ana.press("B")


async def test_a_clue_keeps_an_unanswered_gap_blank(ana):
    text = await ana.press("A", "Next question", "B")
    assert "They were (3) _____." in text and "full" not in text


async def test_an_answer_is_committed_before_its_feedback_shows(ana, database_path):
    class Witness(list):
        def append(self, screen):
            with closing(sqlite3.connect(database_path)) as other:
                self.saved = other.execute("SELECT gap, choice FROM answers").fetchall()
            super().append(screen)

    ana.screens = Witness(ana.screens)
    await ana.press("C")
    assert ana.screens.saved == [(0, 2)]


async def test_the_first_of_several_presses_counts(ana):
    presses = [Press(ana.action(letter)) for letter in "BBAC"]
    await asyncio.gather(*map(ana.send, presses))
    assert all("you chose B" in screen.text for screen in ana.screens[-4:])
    assert "the first answer counts" in await ana.send(presses[2])
    assert "0 of 1 (0%)" in await ana.command("stats")


async def test_summary_retry_and_stats(ana):
    assert "1 of 3 right" in await ana.press("D", "Next question", "B", "Next question", "A", "See my score")
    text = await ana.press("Retry my misses")
    assert "Retry 1 of 2" in text and "hardly carry them. They were (3) _____." in text
    assert "1 of 2 right" in await ana.press("A", "Next question", "A", "See my score")
    assert "No misses" in await ana.press("Retry my misses", "C", "See my score")
    text = await ana.press("My stats")
    assert "Quizzes finished: 1" in text and "Long inference: 1 of 3 (33%)" in text and "retry: 2" in text


async def test_a_quiz_resumes_in_a_new_process(ana, database_path, generator):
    await ana.press("A")
    async with open_store(database_path) as store:
        again = User(Conversation(store, generator.toolbox))
        assert "answered 1 of 3" in await again.command("help")
        assert "Question 2 of 3" in await again.command("resume")


@pytest.mark.parametrize("who", [{"name": "ben"}, {"name": "ana", "workspace": "elsewhere", "is_admin": True}])
async def test_nobody_else_can_use_a_quiz(ana, conversation, who):
    other = User(conversation, **who)
    quiz = ana.action("A").split(":")[1]
    for action in (ana.action("A"), f"next:{quiz}", f"page:{quiz}:0", f"retry:{quiz}"):
        assert "not yours" in await other.send(Press(action))
    assert "Question 1 of 3" in await ana.command("resume")


@pytest.mark.parametrize("ending", ["2:2", "0:4", "0:-1", "99:0", "0:²", "0", "0:" + "9" * 5000])
async def test_a_forged_answer_records_and_reveals_nothing(ana, ending):
    quiz = ana.action("A").split(":")[1]
    assert "not yours" in await ana.send(Press(f"answer:{quiz}:{ending}"))
    assert "not answered" in await ana.command("stats")


async def test_an_option_marked_also_right_is_accepted(conversation, store):
    test = make_test()
    user = User(conversation)
    gaps = tuple(item.model_copy(update={"also_right": (3,)}) for item in test.gaps)
    await take(user, store, test.model_copy(update={"gaps": gaps}))
    assert "Right: D" in await user.press("D")


async def test_a_long_passage_shows_gap_and_clue_together_and_pages_through_the_rest(conversation, store):
    filler = [f"Day {number} brought nothing new to the valley." for number in range(400)]
    text = " ".join([*filler[:50], "The well was dry.", *filler[50:350], "They were thirsty.", *filler[350:]])
    user = User(conversation)
    await take(user, store, make_test(text, ["thirsty"], {"thirsty": "The well was dry."}))
    assert "The well was dry." in user.text and "They were (1) _____." in user.text and "[…]" in user.text
    seen = await user.press("Whole passage")
    while "Next page" in user.labels:
        seen += await user.press("Next page")
    assert all(seen.count(sentence) == 1 for sentence in filler)
    assert "They were (1) _____." in await user.press("Back to the gap")


async def test_a_passage_with_no_full_stop_still_fits(conversation, store):
    text = "and on " * 1500 + "it went " + "and on " * 1500
    user = User(conversation)
    await take(user, store, make_test(text, ["went"], {"went": text[:5000]}, title="Endless " * 25))
    assert "it (1) _____" in user.text
    assert "it went" in await user.press("A")


async def test_practice_moves_through_a_level_without_the_generator(conversation, generator):
    user = User(conversation)
    await user.command("practice")
    assert user.labels == ["A2", "B1", "B2", "C1"]
    for test in (test for test in starter_tests() if test.level == "C1"):
        assert test.title in await user.command("practice", "c1")
        for item in test.gaps:
            assert "Right" in await user.press("ABCD"[item.answer])
            await user.press(user.labels[0])
        assert "No misses" in user.text
    assert "finished C1" in await user.command("practice", "C1")
    assert user.labels == ["A2", "B1", "B2"] and generator.calls == 0


async def test_an_unknown_level_or_command_is_explained(conversation):
    user = User(conversation)
    assert "A2, B1, B2, C1" in await user.command("practice", "Z9")
    assert "/help" in await user.command("dance")
