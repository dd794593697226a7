import csv
import io

import pytest
from PIL import Image

from samples import CLUES
from talking import User


@pytest.fixture
def sit(conversation, tess):
    async def take(name, *words):
        if not tess.posts:
            await tess.press("Post to this channel")
        student = User(conversation, name)
        await student.force(tess.posts[0].buttons[0].action)
        for word in words:
            await student.choose(word)
            await student.press(student.labels[0])
        return student

    return take


async def sheets(teacher):
    await teacher.command("report", "csv")
    assert all(file.content.startswith(b"\xef\xbb\xbf") for file in teacher.screens[-1].files)
    return [file.content.decode("utf-8-sig") for file in teacher.screens[-1].files]


async def test_an_item_that_strong_students_miss_is_flagged_with_its_sample(tess, sit):
    for name in "abc":
        await sit(name, "poor", "carry", "comet")
    for name in "def":
        await sit(name, "zebra", "zebra", "full")
    assert "Strong students missed (3)" in await tess.command("report")
    text = await tess.press("Item 3")
    assert "D comet: 3 (chosen by stronger students than the key)" in text and "Discrimination -1.00 (n = 6)" in text
    assert "Strong students" not in await tess.press("Accept D comet", "Back to the report")
    await tess.press("Chart")
    assert Image.open(io.BytesIO(tess.screens[-1].files[0].content)).width > 800


async def test_a_ruling_reaches_scores_stats_reviews_and_later_answers_and_can_be_undone(tess, sit, clock):
    ana = await sit("ana", "zebra", "zebra", "full")
    await tess.command("regrade", "1 b")
    assert "1 of 3" in await ana.command("stats"), "only the press regrades"
    await tess.press("Accept B zebra")
    await tess.command("regrade", "2")
    await tess.press("Void it")
    ben = await sit("ben", "zebra", "carry", "full")
    clock.move_on(days=2)
    for student in (ana, ben):
        assert "2 of 2 right" in await student.force(tess.posts[0].buttons[0].action) and "Voided" in student.text
        assert "2 of 2 (100%)" in await student.command("stats") and "Nothing to" in await student.command("review")

    await tess.press("Count it again", "Items", "Item 1", "Stop accepting B zebra")
    assert "1 of 3" in await ana.command("stats") and "2 to go" in await ana.command("review")
    assert "2 of 3" in await ben.command("stats") and "1 to go" in await ben.command("review")


async def test_a_copy_keeps_what_was_accepted_and_warns_of_what_was_voided(tess, sit):
    await sit("ana")
    await tess.command("regrade", "1")
    await tess.press("Accept B zebra", "Items", "Item 2", "Void it", "Items", "Item 3", "Void it", "Items", "Item 1")
    assert "last item that counts" in await tess.press("Void it")
    await tess.command("edit")
    text = await tess.press("Copy")
    assert "B zebra ✓" in text and text.count("was voided") == 2


async def test_teachers_trials_and_retries_are_no_part_of_the_results(conversation, tess, sit):
    ana = await sit("ana", "zebra", "carry", "full")
    await ana.press("Retry my misses", "A")
    for teacher in (tess, User(conversation, "head", is_admin=True)):
        await teacher.command("tests")
        await teacher.press("Open 1", "Try it myself", "A")
    text = await tess.command("report")
    assert "Finished: 1 of 1. Their mean is 2.0 of 3" in text and "(1) poor: 0 of 1" in text


async def test_last_weeks_students_are_expected_this_week_in_their_own_channel_only(tess, sit):
    await sit("ana", *CLUES)
    for channel, expected in (("class", "Not begun (1): ana"), ("other class", "Nobody has begun")):
        tess.channel = channel
        await tess.make()
        assert expected in await tess.press("Post to this channel", "Report")


async def test_no_name_or_option_runs_as_a_formula_and_accents_survive(tess, sit):
    await tess.command("edit", "1 B = =2+2")
    await tess.press("Back to the draft")
    names = ['=HYPERLINK("x")', "+1", "-2", "@SUM(A1)", "\t=1", "＝1", "a;=1", 'Zoë "Z", 李']
    for name in names:
        await (await sit(name)).press("B")
    for sheet in await sheets(tess):
        for separator in ",;":
            cells = [cell for row in csv.reader(io.StringIO(sheet), delimiter=separator) for cell in row]
            assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
    rows = list(csv.DictReader(io.StringIO((await sheets(tess))[0])))
    assert len(rows) == len(names) and (names[-1], "'=2+2") in [(row["Student"], row["Chose 1"]) for row in rows]


async def test_a_big_class_pages_and_reports_of_an_item_tell_its_author_once(tess, sit):
    students = [await sit(f"{number:02} {'Longname ' * 9}", "zebra") for number in range(45)]
    for student in students[:5]:
        await student.command("why")
        await student.fill_in("Report this item", comment="x" * 300)
    assert [user for student in students for user, _ in student.told] == ["tess"]
    assert "Not finished (45)" in await tess.command("report") and "2 more reports" in await tess.press("Item 1")
    assert "reported" not in await tess.command("help")
    for name, argument in (("report", "students"), ("students", "")):
        seen = await tess.command(name, argument)
        while "Next page" in tess.labels:
            seen += await tess.press("Next page")
        assert all(f"{number:02} Longname" in seen for number in range(45))


async def test_another_workspaces_admin_reaches_no_report(conversation, tess, sit):
    await sit("ana", "poor")
    await tess.command("students")
    removal, test = tess.action("Remove 1"), tess.posts[0].buttons[0].action.partition(":")[2]
    outsider = User(conversation, "tess", workspace="other", is_admin=True)
    for action in (f"report:{test}", f"csv:{test}", f"void:{test}:0:1", f"close:{test}:yes", f"{removal}:yes"):
        assert "not yours" in await outsider.force(action)
    assert "No test has been posted" in await outsider.command("report")


async def test_two_students_with_one_name_are_told_apart(conversation, tess, sit):
    await sit("ana", "poor")
    namesake = User(conversation, "u2")
    namesake.name = "ana"
    await namesake.force(tess.posts[0].buttons[0].action)
    assert "Not finished (1): ana (ana)\nNot begun (1): ana (u2)" in await tess.command("report")
    await tess.command("students")
    assert "Remove ana (u2)?" in await tess.press("Remove 2")
    assert "1. ana\n" in await tess.press("Yes, delete it all")


async def test_a_former_admin_who_takes_a_test_is_in_its_report(conversation, tess, sit):
    await User(conversation, "ana", is_admin=True).make()
    await sit("ana", *CLUES)
    assert "Finished: 1 of 1" in await tess.command("report")


async def test_files_after_a_regrade_keep_what_was_accepted_and_warn_of_what_was_voided(tess, sit):
    await sit("ana")
    await tess.command("regrade", "1")
    await tess.press("Accept B zebra", "Items", "Item 2", "Void it")
    assert "still in these files: (2)." in await tess.command("export", "moodle")
    assert b"=poor~=zebra~violin" in tess.screens[-1].files[0].content


async def test_a_new_key_leaves_an_accepted_option_right(tess, sit):
    await sit("ana")
    await tess.command("regrade", "1")
    await tess.press("Accept B zebra")
    await tess.command("edit", "1 C")
    assert "A poor · B zebra ✓ · C violin ✓" in await tess.press("Make C the key")
