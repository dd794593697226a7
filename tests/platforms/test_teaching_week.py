"""Ten jobs of a teacher's week, each on every front. Students get their options shuffled, as they really do."""

import csv
import io
import json
import textwrap

import pypdfium2
import pytest
from defusedxml import ElementTree
from docx import Document
from fpdf import FPDF

from clozebot.bot.platforms import service
from samples import CLUES, PASSAGE, TYPED
from talking import until

pytestmark = pytest.mark.usefixtures("shuffled")

TITLED = f"Roof Bees\n\n{PASSAGE}"
TUESDAY = "2030-01-08T09:00Z"


async def post(teacher):
    await teacher.make(TITLED)
    await teacher.press("Post to this channel")


async def take(student, *words):
    await student.start_posted()
    for word in words:
        await student.choose(word)
        await student.press(next(iter(student.screen.buttons)))
    return student.screen.text


async def test_1_an_article_from_a_pdf_becomes_a_private_draft_that_admits_a_shortfall(world, teacher):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("Helvetica", size=11)
    for line in textwrap.wrap(PASSAGE.replace("\n\n", " "), 70):
        pdf.cell(text=line, new_x="LMARGIN", new_y="NEXT")
    world.generator.may_finish.clear()
    await teacher.answer_to(teacher.send_command("make", "10", file=("article.pdf", bytes(pdf.output()))), wait=False)
    await until(lambda: "Making a test" in teacher.screen.text and world.generator.calls)
    world.generator.may_finish.set()
    await until(lambda: "Only 3 of the 10 gaps" in teacher.screen.text)
    assert world.generator.passage.text == PASSAGE.replace("\n\n", " ")
    assert "A poor ✓" in teacher.screen.text and world.posts == []


async def test_2_the_units_words_become_the_gaps_and_an_absent_one_is_named(world, teacher):
    text = await teacher.command("make", "words=harvest, came back, reluctant", file=("bees.txt", TITLED.encode()))
    assert (world.generator.asked["count"], world.generator.asked["words"][1]) == (None, "came back")
    assert "A harvest ✓" in text and "B came back ✓" in text and "Not in the passage: reluctant" in text


async def test_3_one_passage_gives_a_b1_test_and_an_a2_one_with_three_options(world, teacher):
    text = await teacher.command("make", "3 B1", file=("bees.txt", TITLED.encode()))
    assert world.generator.asked["level"] == "B1" and "2 words above B1: harvest (B2), complained (B2)" in text
    await teacher.press("More")
    text = await teacher.fill_in("Another level", count="3", style="A2, 3 options")
    assert (world.generator.asked["level"], world.generator.asked["options"]) == ("A2", 3)
    assert "above A2" in text and "C violin" in text and "comet" not in text
    assert "1. Roof Bees (3 gaps, A2) 2. Roof Bees (3 gaps, B1)" in await teacher.command("tests")


async def test_4_one_distractor_is_changed_and_undone_and_gaps_are_dropped_and_added(teacher):
    first = await teacher.make(TITLED)
    assert "A zebra · B carry ✓ · C golden · D comet" in await teacher.press("Edit 2", "Swap C violin", "Use “golden”")
    assert await teacher.press("Back to the draft") != first
    assert (
        teacher.screen.text.replace("C golden", "C violin").partition("Only you")[0] == first.partition("Only you")[0]
    )
    assert "“ferry” may be right too" in await teacher.command("edit", "2 comet = ferry")
    assert "C golden · D comet" in await teacher.press("Undo")
    await teacher.press("Edit 1")
    assert "B rich · C violin" in await teacher.fill_in("Type a word", old="B", new="rich")
    assert "2 gaps" in await teacher.press("Drop this gap")
    assert "(3) jar" in await teacher.fill_in("Add a gap", word="jar")
    text = await teacher.command("tests")
    assert "1. Roof Bees (3 gaps)" in text and "2." not in text


async def test_5_a_draft_shows_types_and_clues_and_an_old_test_is_checked_and_imported(teacher):
    text = await teacher.make(TITLED)
    assert "(1) Long inference" in text and CLUES["poor"] in text
    assert "may be right too" in await teacher.press("Judge the items")
    assert "The key may be wrong: A. empty" in await teacher.command("solve", file=("old.txt", TYPED.encode()))
    text = await teacher.press("Import it")
    assert "A empty · B cheap · C full ✓" in text and "Look again: The key may be wrong" in text
    assert "A empty ✓" in await teacher.press("Edit 3", "Swap A empty", "Make A the key")


async def test_6_worksheets_come_as_files_with_the_key_apart(world, teacher):
    await teacher.make(TITLED)
    assert "roof-bees-key.pdf: holds the answers" in await teacher.command("export", "pdf")
    files = await teacher.received("roof-bees-A.pdf", "roof-bees-B.pdf", "roof-bees-key.pdf")
    *sheets, key = ([page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file)] for file in files)
    assert sheets[0] != sheets[1] and "poor" in key[0]
    assert all("Name" in page and "a poor harvest" not in page and "Long inference" not in page for [page] in sheets)
    await teacher.press("Word")
    [word] = await teacher.received("roof-bees-A.docx")
    assert any("Tomas kept bees" in paragraph.text for paragraph in Document(io.BytesIO(word)).paragraphs)
    assert world.posts == []


async def test_7_a_test_due_friday_at_six_outlasts_a_restart_and_holds_its_feedback_until_then(world, teacher):
    world.clock.set(TUESDAY)
    await teacher.make(TITLED)
    await teacher.command("assign", "Friday at six test zone=New York")
    assert world.posts == []
    await teacher.press("Post as a test")
    assert "Friday 11 January at 18:00 (New York time)" in world.posts[0].text

    ana = world.person("ana")
    assert "Tomas kept bees" in await ana.start_posted()
    first = ana.screen.buttons
    assert "a (1) [zebra] harvest" in await ana.choose("zebra")
    await world.restart()
    await ana.force(first["A"])
    assert "a (1) [zebra] harvest" in await ana.command("resume")
    await ana.choose("carry")
    assert "Handed in" in await ana.choose("full")
    world.clock.set("2030-01-11T22:59Z")
    assert "Handed in" in await ana.start_posted()
    assert not any(word in shown.text for shown in ana.history for word in ("Right", "Wrong", "a poor", " right"))

    world.clock.set("2030-01-11T23:00Z")
    assert "2 of 3 right" in await ana.start_posted()
    assert ", poor." in await ana.press("Why were they wrong?")
    assert "This test closed" in await world.person("ben").start_posted() and len(world.posts) == 1


async def test_8_a_student_sees_why_reports_the_item_and_meets_it_again_days_later(world, teacher, monkeypatch):
    await post(teacher)
    ana = world.person("ana")
    await take(ana, "zebra", "carry", "full")
    assert CLUES["poor"] in await ana.command("why", "1")
    assert "is reported" in await ana.fill_in("Report this item", comment="Zebras have *stripes* @everyone")
    await teacher.command("help")
    text = await teacher.press("See the reported item")
    assert "Reported by ana, who chose “zebra”: Zebras have *stripes* @everyone" in text

    assert "comes back in 1 day" in await ana.command("review")
    if world.has_direct_messages:
        await ana.press("Remind me")
    world.clock.move_on(days=2)
    if world.has_direct_messages:
        assert any("reported item 1" in shown.text for shown in teacher.history)
        monkeypatch.setattr(service, "CHORE_SECONDS", 0.05)
        await world.restart()
        await until(lambda: "1 item to review" in ana.screen.text)
    assert "1 item to review" in await ana.command("help")
    assert "a poor" not in await ana.press("Review")
    text = await ana.choose("poor")
    assert "Right" in text and " days." in text
    assert "Nothing is due" in await ana.press("Finish")


async def test_9_a_report_names_who_is_missing_and_what_to_reteach_and_regrades(world, teacher):
    await post(teacher)
    ana, ben, cy, dee = map(world.person, ("ana", "ben", "cy", "dee"))
    await take(ana, "poor", "zebra", "full")
    await take(ben, "comet", "zebra", "full")
    await take(cy, "poor")
    await teacher.command("students", "add", person=dee)
    assert "Only teachers" in await ana.command("report")

    text = await teacher.command("report")
    assert "Finished: 2 of 4" in text and "Not finished (1): cy Not begun (1): dee" in text
    assert "Long inference: 4 of 7" in text and "(2) carry: 0 of 2 (0%) right. Commonest wrong: A zebra (2)" in text
    assert "2 scores changed" in await teacher.press("Item 2", "Accept A zebra")
    assert "3 of 3 (100%)" in await ana.command("stats")
    assert "ben: 2 of 3 (67%) · missed (1)" in await teacher.press("Back to the report", "Students")

    await teacher.press("Back to the report", "Chart")
    await teacher.command("report", "csv")
    image, sheet = await teacher.received("report.png", "students.csv")
    rows = list(csv.DictReader(io.StringIO(sheet.decode("utf-8-sig"))))
    assert [(row["Student"], row["Score"]) for row in rows] == [("ana", "3"), ("ben", "2"), ("cy", "1"), ("dee", "")]
    assert image.startswith(b"\x89PNG") and len(world.posts) == 1


async def test_10_a_test_goes_to_moodle_and_to_a_colleague_and_a_student_who_left_is_deleted(world, teacher):
    await post(teacher)
    leaver = world.person("quentin")
    await take(leaver, "poor", "carry", "full")
    await leaver.command("mydata")
    await leaver.press("Download it")
    [own] = await leaver.received("my-clozebot-data.json")
    assert [answer["chose"] for answer in json.loads(own)["quizzes"][0]["answers"]] == list(CLUES)

    await teacher.command("export", "moodle")
    [xml] = await teacher.received("roof-bees-moodle.xml")
    question = ElementTree.fromstring(xml).find("question[@type='cloze']/questiontext/text").text
    assert all(f"={key}" in question for key in CLUES)

    colleague = world.person("carl", is_admin=True)
    assert "No test in the library" in await colleague.command("library", "roof tigers")
    await colleague.command("library", "roof harvest")
    assert "A poor ✓" in await colleague.press("Open 1", "Copy")
    assert "Finished: 0 of 1" in await colleague.press("Post to this channel", "Report")

    assert "1. quentin" in await teacher.command("students")
    assert "All data on quentin is deleted" in await teacher.press("Remove 1", "Yes, delete it all")
    assert "Nobody has begun" in await teacher.command("report")
    stored = b"".join(path.read_bytes() for path in world.database_path.parent.glob("clozebot.sqlite3*"))
    assert b"Tomas" in stored and b"quentin" not in stored.lower()
