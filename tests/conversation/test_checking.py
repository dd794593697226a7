import asyncio

import pytest

from clozebot.bot.classroom.copies import Pasted
from clozebot.bot.conversation.requests import Message, Press, Submit, Upload
from clozebot.tools import ModelError, Passage, as_text, parse_tests
from samples import PASSAGE, TYPED, make_test
from talking import User, until

COPY = as_text(make_test()).partition("Answer key")[0]
REFUSED = "Finish the test first"


def upload(name, text):
    async def read():
        return text.encode()

    return Upload(name, len(text), read)


@pytest.mark.parametrize("task", ["judge", "solve"])
async def test_the_form_takes_a_typed_test(conversation, task):
    ana = User(conversation)
    await ana.command(task)
    text = await ana.send(Submit(ana.screens[-1].form.action, {"test": TYPED}))
    assert "Roof Bees" in text and "Tomas expected a _____ harvest." in text


async def test_an_ambiguous_test_is_refused_with_its_line(conversation, generator):
    text = await User(conversation).command("solve", TYPED.replace("C. sell", "D. sell"))
    assert "line 7" in text.lower() and generator.calls == 0


async def test_a_file_with_no_command_is_told_apart(conversation):
    ana = User(conversation)
    assert "A test of 3 gaps" in await ana.send(Message("", upload("a.txt", TYPED)))
    assert "Shall I make a test" in await ana.send(Message("", upload("a.txt", PASSAGE)))
    assert "line 7" in await ana.send(Message("", upload("a.txt", TYPED.replace("C. sell", "D. sell"))))


async def test_after_a_failure_or_a_cancel_the_test_is_one_press_away(conversation, generator):
    ana = User(conversation)
    generator.error = ModelError("No disk space.")
    assert "No disk space." in await ana.command("solve", TYPED)
    generator.error = None
    generator.may_finish.clear()
    solving = asyncio.create_task(ana.press("Solve it"))
    await until(lambda: "Cancel" in ana.labels)
    assert "Cancelled" in await ana.press("Cancel")
    await solving
    generator.may_finish.set()
    await ana.command("help")
    assert "3 gaps solved" in await ana.press("My last checked test", "Solve it")


async def test_nobody_opens_another_users_check_or_judges_a_draft(conversation, tess):
    await tess.press("Post to this channel", "Back to the draft")
    draft = tess.action("Judge the items")
    await tess.press("Judge the items")
    check = tess.action("Solve it").partition(":")[2]
    ana = User(conversation)
    assert "Only teachers" in await ana.send(Press(draft))
    for action in (f"solve:{check}", f"checked:{check}:0", f"stop:{check}"):
        assert "not yours" in await ana.send(Press(action))


async def test_long_results_page_within_the_limit_and_too_many_gaps_are_refused(conversation):
    option = "long " * 19
    question = "{}. " + "Many words stand here and " * 14 + f"___ ends.\nA. a {option} B. b {option} C. c {option}\n"
    ana = User(conversation)
    assert "Page 1 of" in await ana.command("solve", "".join(map(question.format, range(1, 21))))
    assert "Page 2 of" in await ana.press("Solve with n-grams", "Judge the items", "Next page")
    short = "".join(f"{n}. It is ___.\nA. red B. blue C. old\n" for n in range(1, 152))
    assert "up to 150 gaps" in await ana.command("solve", short)


async def test_a_text_pasted_before_the_post_is_refused_after_it(conversation, tess):
    ana = User(conversation)
    await ana.send(Message(COPY))
    solve = ana.action("Solve it")
    await ana.send(Message(PASSAGE))
    await tess.press("Post to this channel")
    assert REFUSED in await ana.press("Make 2 gaps")
    assert REFUSED in await ana.send(Press(solve))


async def test_a_students_own_workspace_is_no_way_round_but_other_schools_and_teachers_are_free(conversation, tess):
    await tess.press("Post to this channel")
    await User(conversation).send(Press(tess.posts[0].buttons[0].action))
    assert REFUSED in await User(conversation, workspace="own", is_admin=True).command("solve", COPY)
    for free in (
        User(conversation, "ben", workspace="other"),
        User(conversation, "head", is_admin=True),
        User(conversation, "tess", workspace="own", is_personal=True),
    ):
        assert "3 gaps solved" in await free.command("solve", COPY)


@pytest.mark.parametrize(
    ("typed", "is_copy"),
    [
        ("They were ___.\nA. comet B. FULL C. zebra D. violin", True),
        (
            "When he lif\u200bted the boxes, he could hardly (2) _____ them. They were heavy. He gave a jar "
            "to every neighbor.\nA. x B. y C. z",
            True,
        ),
        ("They were ___.\nA. late B. full C. zebra", True),
        ("When he lifted the boxes, he could hardly ___ them.\nA. x B. y C. z", True),
        ("They were ___.\nA. late B. full C. old", False),
        ("The shop sold a ___ and a drum.\nA. comet B. full C. zebra D. violin", False),
    ],
)
def test_a_single_question_is_recognised(typed, is_copy):
    assert Pasted(parse_tests(typed)).copies(make_test()) is is_copy


def test_a_stock_opening_is_no_copy():
    test = make_test("Once upon a time there was a king. He ruled the hills and never left them.", ["king"])
    story = Passage(text=f"Once upon a time there was a goat who lived by the sea. {PASSAGE}")
    assert not Pasted([story]).copies(test)
