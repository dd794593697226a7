"""Due times, shuffling, and the keys of a test that is open."""

import asyncio
import json

import pytest

from clozebot.bot.conversation.requests import Submit
from clozebot.tools import as_text
from samples import CLUES, PASSAGE, make_test
from talking import User

COPY = as_text(make_test()).partition("Answer key")[0]


@pytest.fixture(autouse=True)
def tuesday(clock):
    clock.set("2030-01-08T09:00Z")


async def assign(teacher, terms, label=None):
    """Returns the action of the post's Start button."""
    await teacher.command("assign", f"{terms} zone=UTC")
    await teacher.press(label or teacher.labels[0])
    return teacher.posts[-1].buttons[0].action


async def sit(conversation, start, *words, name="ana"):
    student = User(conversation, name)
    await student.force(start)
    for word in words:
        await student.choose(word)
        if "Report this item" in student.labels:
            await student.press(student.labels[0])
    return student


async def everything_reachable(student, quiz, test):
    """What each command and each button, real or forged, shows."""
    seen = len(student.screens)
    for name in "help tests stats review resume why report regrade export library edit students".split():
        await student.command(name)
    for name in ("solve", "judge", "import"):
        await student.command(name, COPY)
    for name in ("make", "assess"):
        await student.command(name, PASSAGE)
    for action in [
        *(f"{verb}:{quiz}" for verb in ("next", "retry")),
        *(f"{verb}:{quiz}:{n}" for verb in ("why", "object", "page") for n in range(3)),
        *(f"recall:{quiz}:{gap}:0:0" for gap in range(3)),
        *(f"{verb}:{test}" for verb in "open start copy more report csv chart judge-draft again hard close".split()),
        *(f"{verb}:{test}:0" for verb in "draft item result items scores drop type".split()),
        *(f"export:{test}:pdf", f"swap:{test}:0:1", f"close:{test}:yes", f"accept:{test}:0:1:1", "download"),
    ]:
        await student.force(action)
    shown = [screen.text + str([button.label for button in screen.buttons]) for screen in student.screens[seen:]]
    files = [json.loads(file.content) for screen in student.screens[seen:] for file in screen.files]
    for answer in files[0]["quizzes"][0]["answers"]:
        assert set(answer) == {"number", "chose", "at"}
    assert len(files) == 1 and files[0]["reviews"] == []
    return shown


async def test_nothing_tells_a_right_answer_from_a_wrong_one_before_the_close(conversation, tess, clock, generator):
    start = await assign(tess, "friday test")
    seen = []
    for name, words in (("ana", CLUES), ("ben", ["zebra"] * 3)):
        student = await sit(conversation, start, name=name)
        quiz = student.action("A").split(":")[1]
        for word in words:
            await student.choose(word)
        clock.move_on(days=1, hours=1)
        seen.append(await everything_reachable(student, quiz, start.partition(":")[2]))
    assert seen[0] == seen[1] and generator.calls == 1
    assert not any(word in text for text in seen[0] for word in (*CLUES.values(), "poor", "carry", "✓"))


async def test_a_direct_message_or_deleting_ones_data_is_no_way_round(conversation, tess, clock):
    ana = await sit(conversation, await assign(tess, "friday test"), *CLUES)
    at_home = User(conversation, "ana", workspace="own", is_personal=True)
    for user, where in ((ana, "here"), (at_home, "everywhere")):
        assert "nothing was deleted" in await user.force(f"forget:{where}")
    for name in ("solve", "import"):
        assert "until the test has closed" in await at_home.command(name, COPY)
    clock.move_on(days=4)
    assert "3 gaps solved" in await at_home.command("solve", COPY)


async def test_practice_on_the_same_passage_waits_for_the_close(conversation, tess, clock):
    practice = await assign(tess, "practice")
    ana = await sit(conversation, practice, "zebra")
    answer = ana.action("B")
    await tess.command("assign", "friday test zone=UTC")
    assert "may know its answers" in tess.text
    await tess.press("Post as a test")
    clock.move_on(days=2)
    ben = await sit(conversation, practice, name="ben")
    for text in (ben.text, await ana.force(practice), await ana.force(answer)):
        assert "wait until that has closed" in text
    assert "Nothing to review" in await ana.command("review") and "no unfinished" in await ana.command("resume")
    clock.move_on(days=2)
    assert "Question 2 of 3" in await ana.command("resume")


async def test_of_two_open_tests_on_a_passage_a_student_takes_one_and_waits_for_both(
    conversation, tess, generator, clock
):
    first = await assign(tess, "wednesday test")
    generator.test = make_test(keys=["harvest"])
    await tess.make()
    second = await assign(tess, "friday test")
    ana = await sit(conversation, first, *CLUES)
    assert "wait until" in await ana.force(second)
    assert "Question 1 of 1" in (await sit(conversation, second, name="ben")).text
    clock.move_on(days=2)
    assert "wait until" in await ana.force(first)
    clock.move_on(days=2)
    assert "3 of 3 right" in await ana.force(first)


async def test_a_closed_test_takes_no_answer_and_can_be_extended(conversation, tess, clock):
    start = await assign(tess, "in 45 minutes test")
    ana = await sit(conversation, start, "poor")
    clock.move_on(hours=1)
    text = await ana.press("B")
    assert "too late" in text and "1 of 3 right" in text and "2 questions unanswered" in text
    assert "due time is past" in await tess.force(start.replace("start", "post"))
    assert await assign(tess, "friday test") == start
    assert "Question 2 of 3" in await ana.command("resume")


async def test_a_test_with_no_due_time_is_held_until_the_teacher_closes_it(conversation, tess, clock):
    start = await assign(tess, "test")
    ana = await sit(conversation, start, "zebra", "carry", "full")
    clock.move_on(days=99)
    assert "until the teacher closes it" in await ana.force(start)
    await tess.press("Report", "Close it now", "Yes, close it")
    assert "2 of 3 right" in await ana.force(start) and "1 to go" in await ana.command("review")


async def test_late_practice_is_taken_and_marked(conversation, tess, clock):
    start = await assign(tess, "tomorrow", "Post as practice")
    await sit(conversation, start, *CLUES)
    clock.move_on(days=2)
    await sit(conversation, start, *CLUES, name="ben")
    assert "ana: 3 of 3 (100%)\nben: 3 of 3 (100%) · late" in await tess.command("report", "students")
    tess.channel = "next year's class"
    await tess.command("edit")
    assert "Nobody has begun" in await tess.press("Post to this channel", "Report") and "Due" not in tess.posts[1].text


async def test_another_class_gets_its_own_terms_and_results_and_a_plain_post_keeps_the_mode(conversation, tess):
    first = await assign(tess, "wednesday test")
    await sit(conversation, first, "poor")
    tess.channel = "other class"
    await tess.command("assign", "friday test")
    await asyncio.gather(*[tess.force(tess.action("Post as a test")) for _ in range(2)])
    assert len(tess.posts) == 2 and tess.posts[1].buttons[0].action != first
    assert "Nobody has begun" in await tess.command("report")
    tess.channel = "class"
    assert "Wednesday 9 January" in await tess.command("report") and "ana" in tess.text
    tess.channel = "third class"
    await tess.press("Open the test", "Post to this channel")
    assert "This is a test" in tess.posts[2].text


async def test_the_time_zone_is_asked_for_once(tess):
    await tess.command("assign", "friday 18:00")
    form = tess.screens[-1].form
    assert [field.value for field in form.fields] == ["friday 18:00", ""]
    assert "time zone too" in await tess.send(Submit(form.action, {"due": "friday 18:00"}))
    assert "18:00 (Tokyo time)" in await tess.send(Submit(form.action, {"due": "friday 18:00", "zone": "tokyo"}))
    assert "09:00 (Tokyo time)" in await tess.command("assign", "monday 9am") and tess.posts == []


async def test_a_post_button_of_the_last_release_still_announces_its_day(tess):
    test = tess.action("Try it myself").partition(":")[2]
    await tess.force(f"post:{test}:741088")
    assert "Due Friday 11 January at 23:59" in tess.posts[0].text


@pytest.mark.parametrize("terms", ["t", "x5", "t" + "9" * 30, "99999999", "p-1", "t²"])
async def test_forged_terms_post_nothing(tess, terms):
    assert "not yours" in await tess.force(tess.action("Post to this channel").removesuffix("0") + terms)
    assert tess.posts == []


async def test_each_student_has_an_order_of_their_own_and_is_graded_by_the_word(conversation, tess, shuffled):
    start, questions = await assign(tess, "practice"), set()
    for name in "abcdefgh":
        student = await sit(conversation, start, name=name)
        questions.add(question := student.text)
        assert await student.command("resume") == question
        letter = {line[3:]: line[0] for line in question.splitlines()[-4:]}
        text = await student.press(letter["comet"])
        assert f"you chose {letter['comet']}, comet. The answer is {letter['poor']}, poor." in text
    assert len(questions) > 1 and "Commonest wrong: D comet (8)" in await tess.command("report")


async def test_a_test_of_many_long_options_fits_the_screen(conversation, tess, store):
    keys = [f"k{number}" for number in range(150)]
    test = make_test(" ".join(f"Then {key} came." for key in keys), keys, title="Long " * 40)
    gaps = tuple(
        item.model_copy(update={"options": ("k", *(c * 60 for c in "wxyz")), "answer": 0}) for item in test.gaps
    )
    await store.tests.add("long", tess.member, test.model_copy(update={"gaps": gaps}))
    await tess.force("draft:long:0")
    ana = await sit(conversation, await assign(tess, "test"))
    assert "Handed in" in await ana.press(*"B" * 150)
    for part in ("", "students", "items"):
        assert "Long Long" in await tess.command("report", part)


async def test_the_menu_offers_a_student_the_test_that_is_due_soonest(conversation, tess, clock):
    await assign(tess, "wednesday practice")
    await tess.make(f"Later\n\n{PASSAGE} The end.")
    await assign(tess, "friday test")
    ana, elsewhere = User(conversation), User(conversation, "ben")
    elsewhere.channel = "other class"
    assert "due Wednesday" in await ana.command("help") and "Question 1" in await ana.press("Start it")
    assert "“Later”, due Friday" in await ana.command("help")
    assert "Your class has" not in await tess.command("help") + await elsewhere.command("help")
    clock.move_on(days=4)
    assert "Your class has" not in await ana.command("help")


async def test_a_retry_after_the_close_keeps_the_keys_that_a_reopening_will_ask_for(conversation, tess, clock):
    start = await assign(tess, "in 45 minutes test")
    ana = await sit(conversation, start, "zebra")
    clock.move_on(days=2)
    await ana.force(start)
    for text in (await ana.press("Retry my misses"), await ana.press("A"), await ana.command("review")):
        assert "carry" not in text and "full" not in text
    assert "posted here already, as a test. Posting it that way again reopens" in await tess.command("assign", "friday")
    await tess.press("Post as a test")
    assert "Question 2 of 3" in await ana.force(start)


async def test_the_name_of_an_untitled_test_shows_no_key_of_another_on_its_passage(conversation, tess, generator):
    await assign(tess, "test")
    generator.test = make_test(keys=["spring"])
    await tess.make()
    await assign(tess, "test")
    listed = await User(conversation).command("tests")
    assert "Tomas kept bees" in listed and "spring" not in listed + tess.posts[0].text


async def test_a_copy_with_a_mended_key_still_waits_for_the_test_that_it_came_from(conversation, tess):
    await assign(tess, "friday test")
    await tess.command("edit", "1 B")
    await tess.press("Make B the key", "Back to the draft", "Copy")
    assert "wait until that has closed" in (await sit(conversation, await assign(tess, "practice"))).text
