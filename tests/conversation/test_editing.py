"""Drafts, their versions, and the library."""

import asyncio

import pytest

from clozebot.bot.conversation.requests import Person, Upload
from clozebot.tools import ModelError
from samples import PASSAGE, TYPED, make_test
from talking import User, until


async def test_an_edit_of_a_posted_test_is_a_new_draft_and_the_class_keeps_its_test(conversation, tess):
    await tess.press("Post to this channel")
    ana = User(conversation)
    await ana.force(tess.posts[0].buttons[0].action)
    await tess.command("edit", "1 zebra = rich")
    await tess.press("Drop this gap")
    assert "you chose B, zebra" in await ana.press("B")
    assert "2." not in await ana.command("tests")
    assert "1. Tomas" in await tess.command("tests") and "(3 gaps, posted)" in tess.text and "3." not in tess.text
    assert "Posted:" in await tess.press("Open 1", "Undo", "Undo") and "Undo" not in tess.labels


async def test_a_stale_or_second_press_changes_and_posts_nothing(tess):
    post, draft = tess.action("Post to this channel"), tess.action("Add a gap").replace("add", "draft") + ":0"
    await tess.press("Edit 1")
    drop = tess.action("Drop this gap")
    await tess.force(drop)
    for action in (drop, post):
        assert "edited since" in await tess.force(action)
    assert "2 gaps" in await tess.force(draft) and tess.posts == []
    undo = tess.action("Undo")
    assert "3 gaps" in await tess.force(undo) and "out of date" in await tess.force(undo)


@pytest.mark.parametrize(
    ("argument", "reason"),
    [
        ("9", "from 1 to 3"),
        ("0", "from 1 to 3"),
        ("glad", "item's number"),
        ("1 glad", "are poor,"),
        ("1 A", "the key"),
    ],
)
async def test_a_bad_edit_gets_its_reason(tess, generator, argument, reason):
    assert reason in await tess.command("edit", argument) and generator.calls == 1


async def test_a_failed_or_cancelled_edit_leaves_the_draft(tess, generator):
    assert "“tiger” is not in the passage" in await tess.fill_in("Add a gap", word="tiger")
    generator.error = ModelError("No disk space.")
    assert "No disk space" in await tess.press("Edit 1", "Swap B zebra") and "Type a word" in tess.labels
    generator.error = None
    generator.may_finish.clear()
    editing = asyncio.create_task(tess.command("edit", "1 B = rich"))
    await until(lambda: "Cancel" in tess.labels)
    await tess.press("Cancel")
    await editing
    assert "Nothing changed" in tess.text and "B zebra" in tess.text and "Undo" not in tess.labels


async def test_the_last_gap_stays(tess):
    assert "at least one gap" in await tess.press(*["Edit 1", "Drop this gap"] * 3)


async def test_every_item_of_a_long_doubtful_draft_can_be_reached(tess, store):
    keys = [f"key{number}" for number in range(40)]
    sentences = [f"The walkers {'went on and ' * 28}saw {key} by the road." for key in keys]
    test = make_test(" ".join(sentences), keys, dict(zip(keys, reversed(sentences), strict=True)), note="Note. " * 300)
    long = {"doubts": ("A doubt. " * 99,), "second_clue": sentences[5], "confidence": 0.4, "answer": 0}
    gaps = [i.model_copy(update={**long, "options": (i.key, *(c * 60 for c in "wxyz"))}) for i in test.gaps]
    await store.tests.add("long", tess.member, test.model_copy(update={"gaps": tuple(gaps)}), "A2")
    await tess.force("draft:long:0")
    labels = set()
    while "Next page" in tess.labels:
        await tess.press("Next page")
        labels |= set(tess.labels)
    assert labels >= {f"Edit {number}" for number in range(1, 41)}
    assert "40% sure" in await tess.command("edit", "7 B")


async def test_a_student_sees_no_doubt_and_cannot_edit_their_own_test(conversation, generator):
    test = make_test()
    doubted = tuple(item.model_copy(update={"doubts": ("“poor” is weak.",)}) for item in test.gaps)
    generator.test = test.model_copy(update={"gaps": doubted})
    ana = User(conversation)
    assert "Look again" not in await ana.make()
    for name, argument in (("edit", "1"), ("export", "pdf"), ("library", "poor"), ("import", TYPED)):
        assert "Only teachers" in await ana.command(name, argument)


async def test_a_draft_is_in_colleagues_libraries_only_while_it_is_shared(conversation, tess):
    carl, ana = User(conversation, "carl"), User(conversation)
    await tess.command("teachers", "add", person=Person("carl", "carl"))
    assert "no tests" in await carl.command("library")
    await tess.command("edit")
    await tess.press("More", "Share with teachers")
    await tess.fill_in("Rename", title="Unit 4")
    assert "1. Unit 4 (3 gaps, shared)" in await carl.command("library", "unit BEES")
    opening = carl.action("Open 1")
    for stranger in (ana, User(conversation, "tess", workspace="other", is_admin=True)):
        for action in (opening, opening.replace("open", "start")):
            assert "not yours" in await stranger.force(action)
    assert "Only its author" in await carl.press("Open 1", "More", "Delete")
    assert "B rich" in await carl.command("edit", "1 B = rich") and "B zebra" in await tess.command("edit")
    await tess.press("More", "Stop sharing")
    assert "not yours" in await carl.force(opening) and "2." not in await carl.command("library")


async def test_deleting_a_test_takes_its_versions_and_results_after_a_second_press(conversation, tess, database_path):
    await tess.command("edit", "1 B = rich")
    await tess.press("Back to the draft", "Post to this channel", "Back to the draft")
    ana = User(conversation)
    await ana.force(tess.posts[0].buttons[0].action)
    await ana.press("A")
    assert "answers of 1 student" in await tess.press("More", "Delete") and "1 of 1" in await ana.command("stats")
    assert "no tests" in await tess.press("Yes, delete it", "Tests") and "not answered" in await ana.command("stats")
    assert not any(b"Tomas" in path.read_bytes() for path in database_path.parent.glob("*.sqlite3*"))


async def test_an_import_with_no_key_takes_the_solvers_only_on_request_and_says_so(conversation):
    tess = User(conversation, is_admin=True)
    assert "It has no key" in await tess.command("import", TYPED.partition("Answers")[0])
    text = await tess.press("Solve it", "Import it")
    assert "A poor ✓" in text and text.count("this one is the solver's") == 3


async def test_a_judges_second_answer_is_imported_as_a_doubt_and_not_marked_right(conversation):
    tess = User(conversation, is_admin=True)
    await tess.command("judge", TYPED)
    action = tess.action("Import it")
    await tess.force(action)
    text = await tess.force(action)
    assert "B. cheap may be right too" in text and "B cheap ✓" not in text and "2." not in await tess.command("tests")


async def test_separate_questions_import_as_one_test_with_no_terminal_escape(conversation):
    tess = User(conversation, is_admin=True)
    lines = [make_test(f"It is \x1b[2J {key}.", [key]).model_dump_json() for key in ("red", "old")]
    text = await tess.command("import", "", Upload.holding("old.jsonl", "\n".join(lines).encode()))
    assert "(1) red" in text and "(2) old" in text and "\x1b" not in text


async def test_a_long_passage_is_assessed_and_its_excerpt_becomes_the_test(conversation, generator):
    tess = User(conversation, is_admin=True)
    text = await tess.command("assess", f"{'The town slept and nothing stirred there. ' * 20}\n\n{PASSAGE}")
    assert "3 strong items" in text and "Tomas kept bees" in text
    assert "A poor ✓" in await tess.press("Make a test from the excerpt") and generator.passage.text == PASSAGE


async def test_a_recipe_outlasts_a_failure(conversation, generator):
    tess = User(conversation, is_admin=True)
    await tess.say(PASSAGE)
    generator.error = ModelError("No disk space.")
    await tess.fill_in("Words and level", words="jar", style="A2, 3 options, exam")
    generator.error = None
    assert "A jar ✓" in await tess.press("Make it with my words")
    assert [generator.asked[name] for name in ("count", "level", "options", "mix")] == [None, "A2", 3, "exam"]


async def test_a_test_that_offers_one_word_twice_is_not_imported(tess):
    assert "Item 1 has one option twice" in await tess.command("import", TYPED.replace("C. late", "C. poor"))
