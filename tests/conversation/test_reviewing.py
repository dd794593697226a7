"""Review, reminders, progress, and the level of practice."""

import asyncio
import re

import pytest

from clozebot.bot.library import starter_tests
from talking import User


@pytest.fixture
async def ana(conversation):
    """A student who has just missed poor and carry."""
    user = User(conversation)
    await user.make()
    await user.press("Start", "D", "Next question", "D", "Next question", "C")
    return user


async def test_waits_grow_with_right_answers_and_shrink_after_a_wrong_one(ana, clock):
    waits = [1]
    for is_right in (True, True, True, False):
        clock.move_on(days=waits[-1], minutes=1)
        for key in ("poor", "carry"):
            await ana.command("review")
            text = await ana.choose(key if is_right else "zebra")
        waits.append(int(re.search(r"comes back in (\d+) day", text)[1]))
        assert "Nothing is due" in await ana.press("Finish")
    assert 1 < waits[1] < waits[2] < waits[3] > waits[4]
    assert "1 of 3 (33%)" in await ana.command("stats")


async def test_a_review_hides_the_other_due_keys_and_counts_its_first_answer(conversation, ana, clock):
    clock.move_on(days=1)
    assert "hardly (2) _____ them. They were full." in await ana.command("review")
    actions = [ana.action(letter) for letter in "ABCD"]
    assert "not yours" in await User(conversation, "ben").force(actions[0])
    await asyncio.gather(*map(ana.force, actions))
    assert len({screen.blocks[0].text for screen in ana.screens[-4:]}) == 1
    assert "1 to go" in await ana.command("review")


async def test_reminders_come_only_on_request_once_for_an_item_and_stop(conversation, ana, clock):
    told = []

    async def tell(member, screen):
        told.append(screen.text)

    async def days_pass(days):
        for _ in range(2 * days):
            clock.move_on(hours=12)
            await conversation.reviewing.remind("test", "/", tell)

    await days_pass(2)
    assert told == []
    await ana.command("review")
    await ana.press("Remind me")
    await ana.choose("zebra")
    await days_pass(9)
    assert len(told) == 1 and "2 items to review" in told[0]
    await ana.command("review")
    await ana.press("Stop reminders")
    await ana.choose("zebra")
    await days_pass(3)
    assert len(told) == 1


async def test_stats_set_recent_answers_beside_all(ana, clock):
    clock.move_on(days=30)
    await ana.make()
    await ana.press("Start", "A")
    assert "Long inference: 2 of 4 (50%); in the last 14 days 1 of 1 (100%)" in await ana.command("stats")


async def test_practice_follows_the_students_results_and_repeats_no_passage(conversation):
    user, seen = User(conversation), []

    async def take(level, *, is_right):
        text = await user.command("practice", level)
        seen.append(test := next(test for test in starter_tests() if f"{test.title} · Question 1 " in text))
        for item in test.gaps:
            await user.press("ABCDE"[item.answer if is_right else item.distractor_places[0]])
            await user.press(user.labels[0])
        return test.level

    await take("B1", is_right=True)
    levels = [await take("", is_right=is_right) for is_right in (True, False, False, False, False, False)]
    assert levels == ["B2", "C1", "B2", "B1", "A2", "A2"] and len({test.id for test in seen}) == len(seen)
