"""The same dialogues on every front. Discord and Slack run their real SDKs against fake servers on loopback."""

import asyncio

import pytest

from clozebot.bot.library import demo_passage, starter_tests
from clozebot.tools import as_text, generate_cloze
from samples import CLUES, PASSAGE, TYPED, make_test
from talking import until

HOSTILE = (
    "She wrote *stars* and __lines__ and _one_ `code` ~~gone~~ ||secret|| to @everyone and <!channel> and <@123456> "
    "at https://example.com/a_b or [here](https://example.com) with R&D &amp; :smile: and a \\ mark."
)


async def test_help_lists_the_commands_privately(world):
    text = await world.person("ana").command("help")
    assert all(name in text for name in ("make", "judge", "solve", "practice", "resume", "tests", "stats", "teachers"))
    assert world.posts == []


async def test_a_teacher_sees_the_draft_privately_and_the_post_holds_no_key(world, teacher):
    text = await teacher.make(count="5")
    assert "Only 3 of the 5" in text and "A poor ✓" in text and CLUES["poor"] in text
    assert world.posts == []
    assert "is posted" in await teacher.press("Post to this channel")
    [post] = world.posts
    assert list(post.buttons) == ["Start"] and not any(key in post.text for key in CLUES)


async def test_a_student_takes_a_posted_test_in_private(world, ana):
    assert "Question 1 of 3" in ana.screen.text and "(1) _____" in ana.screen.text
    text = await ana.press("B")
    assert "Wrong: you chose B, zebra. The answer is A, poor." in text and CLUES["poor"] in text
    assert "He expected a poor harvest" in await ana.press("Next question")
    assert "2 of 3 right" in await ana.press("B", "Next question", "C", "See my score")
    assert "No misses" in await ana.press("Retry my misses", "A", "See my score")
    assert "2 of 3 (67%)" in await ana.press("My stats")
    assert len(world.posts) == 1


async def test_no_key_shows_before_its_answer_not_even_in_a_clue_or_a_button(ana):
    text = await ana.press("A", "Next question", "B")
    assert "They were (3) _____." in text
    assert not any("full" in shown.text + str(shown.buttons) for shown in ana.history)


async def test_two_students_keep_their_own_places_and_scores(world, ana):
    ben = world.person("ben")
    await ben.start_posted()
    await asyncio.gather(ana.press("A", "Next question"), ben.press("D"))
    assert "1 of 1 (100%)" in await ana.command("stats")
    assert "0 of 1 (0%)" in await ben.command("stats")


async def test_nobody_answers_for_another(world, ana):
    ben = world.person("ben")
    await ben.command("help")
    assert "not yours" in await ben.force(ana.screen.buttons["D"])
    assert "Right" in await ana.press("A")


async def test_a_student_cannot_reach_the_draft_or_post_by_a_forged_press(world, ana):
    test_id = world.posts[0].buttons["Start"].split(":")[1]
    assert "Only teachers" in await ana.force(f"draft:{test_id}:0")
    assert "Only teachers" in await ana.force(f"post:{test_id}")
    assert "poor" not in await ana.force(f"open:{test_id}")
    assert len(world.posts) == 1


async def test_an_unposted_draft_is_closed_to_others(world, teacher):
    await teacher.make()
    action = teacher.screen.buttons["Try it myself"]
    ana = world.person("ana")
    assert "no tests" in await ana.command("tests")
    assert "not yours" in await ana.force(action)


async def test_an_admin_names_a_teacher_and_the_role_is_checked_at_every_press(world, teacher):
    ben = world.person("ben")
    assert "Only an admin" in await ben.command("teachers", "add", person=ben)
    assert "Named besides: ben" in await teacher.command("teachers", "add", person=ben)
    assert "A poor ✓" in await ben.make()
    assert "Named besides: nobody" in await teacher.command("teachers", "remove", person=ben)
    assert "Only teachers" in await ben.press("Post to this channel")
    assert world.posts == []


async def test_a_passage_in_a_direct_message_gets_an_offer(world):
    ana = world.person("ana")
    assert "Shall I make a test" in await ana.paste(PASSAGE)
    assert "2 gaps, of which 2 are Long" in await ana.press("Make 2 gaps")
    assert "Right" in await ana.press("Start", "A")


async def test_a_file_becomes_a_test(teacher):
    text = await teacher.command("make", "3", file=("bees.txt", f"Roof Bees\r\n\r\n{PASSAGE}".encode("utf-16")))
    assert "Roof Bees" in text and "C full ✓" in text


async def test_bad_input_gets_its_reason(world, teacher):
    assert "too short" in await teacher.make("Far too short.")
    assert "binary" in await teacher.command("make", file=("bees.txt", bytes(range(256)) * 9))
    assert world.generator.calls == 0


async def test_practice_needs_no_generator(world):
    test = next(test for test in starter_tests() if test.level == "B2")
    ana = world.person("ana")
    assert test.title in await ana.command("practice", "B2")
    assert "Right" in await ana.press("ABCD"[test.gaps[0].answer])
    assert world.generator.calls == 0


async def test_two_blanks_and_markup_in_a_passage_stay_text(world, teacher):
    await teacher.make(f"The *Bees* Of @everyone <!here>\n\n{PASSAGE}\n\n# {HOSTILE}\n\n> 1. {HOSTILE}")
    await teacher.press("Post to this channel")
    assert "The *Bees* Of @everyone <!here>" in world.posts[0].text
    text = await world.person("ana").start_posted()
    assert text.count(HOSTILE) == 2 and "(2) _____ them. They were (3) _____." in text


async def test_long_options_and_a_passage_full_of_markup_break_no_limit(world, teacher):
    word = "pneumono" * 11
    text = f"It began. {'The *_* and ~|~ met `#` here. ' * 200} They called it {word}. It ended."
    world.generator.test = make_test(text, [word], {word: "It began."})
    await teacher.make()
    assert word in await teacher.press("Try it myself")
    assert "Right" in await teacher.press("A")


async def test_a_long_passage_pages_without_hiding_the_clue(world, teacher):
    filler = " ".join(f"Day {number} brought nothing new to the valley." for number in range(200))
    text = f"The well was dry. {filler} They were thirsty."
    world.generator.test = make_test(text, ["thirsty"], {"thirsty": "The well was dry."})
    await teacher.make()
    text = await teacher.press("Try it myself")
    assert "The well was dry." in text and "(1) _____" in text and "Day 80 " not in text
    assert "Day 80 " in await teacher.press("Whole passage", "Next page")


async def test_sending_all_four_answers_scores_only_the_first(ana):
    actions = ana.screen.buttons
    for letter in "DABC":
        assert "you chose D" in await ana.force(actions[letter])
    assert "0 of 1 (0%)" in await ana.command("stats")


async def test_a_double_press_posts_once(world, teacher):
    await teacher.make()
    action = teacher.screen.buttons["Post to this channel"]
    await teacher.force(action)
    assert "is posted" in await teacher.force(action)
    assert len(world.posts) == 1


async def test_starting_again_resumes_and_another_quiz_has_its_own_score(ana):
    await ana.press("A")
    assert "Question 2 of 3" in await ana.start_posted()
    await ana.command("practice", "A2")
    assert " of 1 right so far" in await ana.press("A")
    assert "Question 2 of 3" in await ana.start_posted()


async def test_the_reveal_keeps_the_letters_that_were_shown(ana):
    assert "A poor B zebra C violin D comet" in ana.screen.text
    assert "you chose C, violin. The answer is A, poor." in await ana.press("C")


async def test_buttons_work_after_every_token_has_lapsed(world, ana):
    world.pass_time(minutes=120)
    assert "Right" in await ana.press("A")
    world.pass_time(minutes=120)
    assert "Question 1 of 3" in await world.person("ben").start_posted()


async def test_buttons_and_resume_work_after_a_restart(world, ana):
    await ana.press("A", "Next question")
    await world.restart()
    assert "Right" in await ana.press("B")
    await world.restart()
    assert "Question 3 of 3" in await ana.command("resume")


async def test_a_job_shows_progress_blocks_nobody_and_can_be_cancelled(world, teacher):
    world.generator.may_finish.clear()
    await teacher.make(wait=False)
    await until(lambda: "Cancel" in teacher.screen.buttons)
    assert "Making a test" in teacher.screen.text
    assert "Question 1" in await world.person("ana").command("practice", "A2")
    ben = world.person("ben")
    await ben.make(wait=False)
    await until(lambda: "1 test ahead" in ben.screen.text)
    assert "Cancelled" in await teacher.press("Cancel")
    world.generator.may_finish.set()
    await until(lambda: "3 gaps" in ben.screen.text)


async def test_a_job_that_a_restart_interrupted_is_one_press_from_done(world, teacher):
    world.generator.may_finish.clear()
    await teacher.make(wait=False)
    await until(lambda: world.generator.calls)
    await world.restart()
    world.generator.may_finish.set()
    await teacher.command("help")
    offer = await until(lambda: [shown for shown in teacher.history if "Finish making it" in shown.buttons])
    await teacher.force(offer[-1].buttons["Finish making it"])
    await until(lambda: any("A poor ✓" in shown.text for shown in teacher.history))


async def test_a_file_is_solved_and_then_judged_with_one_press(world, teacher):
    text = await teacher.command("solve", file=("old test.txt", TYPED.encode("utf-16")))
    assert "agrees with the key on 1 of 3" in text and "Look again at (3)" in text
    assert "the key is B. carry, which I do not dispute" in text and "The key may be wrong: A. empty" in text
    assert "a ___: poor 70 · rich 10 · late 10" in await teacher.press("Solve with n-grams")
    text = await teacher.press("Judge the items")
    assert "2 Long inference, 1 Doubtful" in text and "B. cheap may be right too" in text
    assert world.posts == []


async def test_a_pasted_test_gets_an_offer_to_check_it_which_outlasts_a_restart(world):
    ana = world.person("ana")
    assert "A test of 3 gaps" in await ana.paste(TYPED)
    await world.restart()
    assert "judged by the local judge" in await ana.press("Judge the items")


async def test_no_tool_does_a_posted_test_for_a_student_until_they_have_finished_it(world, ana):
    copy = as_text(make_test()).partition("Answer key")[0]
    question = ana.screen.buttons
    for name in ("solve", "judge"):
        assert "Finish the test first" in await ana.command(name, file=("copy.txt", copy.encode()))
    assert "Finish the test first" in await ana.command("make", file=("copy.txt", PASSAGE.encode()))
    assert "Finish the test first" in await ana.paste(copy)
    assert "Finish the test first" in await ana.paste(PASSAGE)
    assert world.generator.calls == 1
    await ana.force(question["A"])
    await ana.press("Next question", "B", "Next question", "C")
    assert "3 gaps solved" in await ana.command("solve", file=("copy.txt", copy.encode()))


@pytest.mark.models
async def test_the_real_models_take_a_pasted_passage_to_a_finished_quiz(world, teacher):
    world.generator.real = generate_cloze
    world.patience_seconds = 600
    assert "5 gaps" in await teacher.make(demo_passage(), "5")
    await teacher.press("Post to this channel")
    ana = world.person("ana")
    await ana.start_posted()
    for label in ["Next question"] * 4 + ["See my score"]:
        await ana.press("A", label)
    assert "of 5 right" in ana.screen.text
