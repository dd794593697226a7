"""Reads PDFs with PDFium, and Word files as bare XML."""

import io
import re
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from lxml import etree

from clozebot.tools import ClozeTest, InputError, Item, parse_test_file
from clozebot.tools.export import export_tests
from samples import make_test

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
BLANK = "_" * 10
LETTERS = "[A-E](?: or [A-E])*"
TIMES = re.compile(rb"D:\d{14}|/ID\s*\[.*?\]|\d{4}-\d\d-\d\dT[\d:]+")


@pytest.fixture(params=["pdf", "docx"])
def to(request):
    return request.param


def pdf_pages(content):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)]


def word_parts(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist()}


def lines(file):
    if file.name.endswith(".pdf"):
        found = [line for page in pdf_pages(file.content) for line in page.splitlines()]
    else:
        body = etree.fromstring(word_parts(file.content)["word/document.xml"])
        found = ["".join(n.text or " " for n in p.iter(f"{W}t", f"{W}tab", f"{W}br")) for p in body.iter(f"{W}p")]
    return [" ".join(line.split()) for line in found if not re.search(r"· page \d+$", line)]


def words(file):
    return " ".join(lines(file))


def printed_options(file):
    rows = (re.fullmatch(r"(?:\d+\. )?(A\. .* B\. .*)", line) for line in lines(file))
    return [dict(re.findall(r"([A-E])\. (.+?)(?= [A-E]\. |$)", row[1])) for row in rows if row]


def printed_key(file):
    rows = (re.fullmatch(rf"(\d+)\. ({LETTERS}) ({LETTERS}) (.+)", line) for line in lines(file))
    return [(int(row[1]), row[2].split(" or "), row[3].split(" or "), row[4]) for row in rows if row]


def one_gap(text="It is ___.", options=("late", "blue"), **fields):
    return ClozeTest(id="t", text=text, gaps=(Item(options=options, answer=0),), **fields)


def test_the_key_marks_both_versions_rightly(tests, expected_gaps, to):
    version_a, version_b, key = export_tests(tests, to)
    rows = zip(expected_gaps, printed_options(version_a), printed_options(version_b), printed_key(key), strict=True)
    for (number, options, right), in_a, in_b, (key_number, letters_a, letters_b, answer) in rows:
        assert key_number == number
        assert list(in_a.values()) == options
        assert sorted(in_b.values()) == sorted(options)
        assert {in_a[letter] for letter in letters_a} == {in_b[letter] for letter in letters_b} == right
        assert not set(letters_a) & set(letters_b)
        assert all(option in answer for option in right)


def test_the_passage_is_whole_and_its_blanks_are_numbered_and_equal(story, awkward, largest, to, numbered_text):
    for test in (story, awkward, largest):
        text = numbered_text(test.model_copy(update={"title": ""})).replace("___", BLANK)
        for version, file in zip("AB", export_tests(test, to), strict=False):
            assert re.match(rf"Name: _+ Class: _+ Date: _+ Version {version} {re.escape(test.title)} ", words(file))
            assert text in words(file)


def test_version_a_is_the_same_file_whatever_the_key(story, to):
    """So it can hold no answer, in its text, its styles or its metadata."""
    moved = tuple(Item(options=item.options, answer=(item.answer + 1) % 4) for item in story.gaps)
    other = story.model_copy(update={"gaps": moved, "id": "another", "note": "Checked."})

    def timeless(test):
        content = export_tests(test, to)[0].content
        whole = content if to == "pdf" else b"".join(word_parts(content).values())
        return TIMES.sub(b"", whole)

    assert timeless(story) == timeless(other)


def test_version_b_differs_only_in_its_letters(story, to):
    version_a, version_b, _ = export_tests(story, to)
    assert sorted(words(version_a).replace("Version A", "Version B").split()) == sorted(words(version_b).split())


def test_the_key_has_types_clues_and_doubts(to):
    story = make_test()
    first, second, *rest = story.gaps
    solved = first.model_copy(update={"answer": None, "choice": first.answer})
    disputed = second.model_copy(update={"choice": 0, "disputed": True})
    key = words(export_tests(story.model_copy(update={"gaps": (solved, disputed, *rest)}), to)[2])
    assert f"{first.key} {first.category.label} Check this one: it is the solver's answer. Clue: {first.clue}" in key
    assert f"the solver chose “{second.options[0]}”" in key


def test_each_starter_test_takes_one_a4_page(starters):
    for file in export_tests(starters, "pdf")[:2]:
        pages = pdf_pages(file.content)
        assert all(test.title in page and "Name:" in page for test, page in zip(starters, pages, strict=True))
        assert pypdfium2.PdfDocument(file.content)[0].get_size() == pytest.approx((595.3, 841.9), abs=0.1)


@pytest.fixture
def crowded(starters):
    """Too much for one page in the roomiest type."""
    text, gaps = "", ()
    for test in starters:
        text, gaps = f"{text} {' '.join(test.text.split())}", gaps + test.gaps
    text = " ".join(text.split()[:600])
    return ClozeTest(id="crowded", text=text, gaps=gaps[: text.count("___")])


def test_type_shrinks_to_keep_a_test_on_one_page(crowded):
    assert len(pdf_pages(export_tests(crowded, "pdf")[0].content)) == 1


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_word_processor_keeps_each_test_on_one_page(starters, crowded, tmp_path):
    tests = [*starters, crowded]
    (tmp_path / "sheets.docx").write_bytes(export_tests(tests, "docx")[0].content)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "sheets.docx"], check=True, cwd=tmp_path)
    content = (tmp_path / "sheets.pdf").read_bytes()
    if not re.search(b"Calibri|Carlito", content):
        pytest.skip("Neither Calibri nor Carlito is installed")
    pages = pdf_pages(content)
    assert len(pages) == len(tests)
    assert all(re.search(r"^Name: _+ Class: _+ Date: _+ Version A\s*$", page, re.MULTILINE) for page in pages)


def test_separate_questions_share_a_sheet_and_get_numbers(to):
    file = export_tests([one_gap(f"Bus {name} is ___.") for name in "XYZ"], to)[0]
    assert words(file).count("Name:") == 1
    assert [line for line in lines(file) if "Bus" in line] == [
        f"{number}. Bus {name} is {BLANK}." for number, name in enumerate("XYZ", 1)
    ]


def test_untitled_sheets_can_be_told_apart_in_the_key(starters, to):
    version_a, _, key = export_tests([test.model_copy(update={"title": ""}) for test in starters[:2]], to)
    for title in ("Cloze test (sheet 1)", "Cloze test (sheet 2)"):
        assert title in lines(version_a)
        assert f"{title}: answer key" in lines(key)


@pytest.mark.parametrize("length", [2, 4, 8, 20])
def test_long_options_neither_overlap_nor_leave_the_page(length):
    options = tuple(" ".join([word] * length) for word in ("wonderful", "marvelous", "agreeable", "momentous", "warm"))
    file = export_tests(one_gap(options=options), "pdf")[0]
    assert " ".join(f"{letter}. {option}" for letter, option in zip("ABCDE", options, strict=True)) in words(file)
    page = pypdfium2.PdfDocument(file.content)[0]
    boxes = [text.get_bounds() for text in page.get_objects()]
    assert max(right for _, _, right, _ in boxes) < page.get_width() - 50
    for place, (left, bottom, right, top) in enumerate(boxes):
        assert not any(left < b[2] - 1 and b[0] < right - 1 and bottom < b[3] and b[1] < top for b in boxes[:place])


@pytest.mark.parametrize(("word", "cause"), [("猫", "font lacks"), ("แมว", "font lacks"), ("שלום", "right to left")])
def test_writing_that_a_pdf_cannot_show_is_refused_and_word_keeps_it(word, cause):
    for test in (one_gap(f"{word} is ___."), one_gap(options=(word, "b")), one_gap(title=word)):
        with pytest.raises(InputError, match=f"{word[0]}.*{cause}.*docx"):
            export_tests(test, "pdf")
        assert word in words(export_tests(test, "docx")[0])


def test_a_pdf_takes_full_width_punctuation_and_invisible_marks():
    assert "Well,it is unfair" in words(export_tests(one_gap("Well，it\u200b is un\xadfair ___."), "pdf")[0])


def test_clozebot_reads_its_own_worksheet(story, to):
    file = export_tests(story, to)[0]
    [read] = parse_test_file(file.content, file.name)
    assert [item.options for item in read.gaps] == [item.options for item in story.gaps]
    assert read.text.split() == story.text.split()


def test_pdfs_can_be_made_in_several_threads(starters):
    def printed(test):
        return [TIMES.sub(b"", file.content) for file in export_tests(test, "pdf")]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(printed, starters[:8])) == list(map(printed, starters[:8]))
