"""Each file format gives the same passage, and a file that cannot be used is refused in one line."""

import json
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from PIL import Image

from clozebot.tools.errors import InputError
from clozebot.tools.formats.limits import MAX_PDF_PAGES
from clozebot.tools.formats.passages import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, parse_passage_file, read_passages

TITLE = "The Lighthouse"
PARAGRAPHS = [
    "Old Marta looked after the lighthouse for thirty years. Each evening she climbed the stairs, cleaned the glass "
    "and lit the lamp. Ships from many countries passed safely by the rocks.",
    "One night a storm broke the window and put out the flame. Marta stood in the wind until dawn with a lantern in "
    "each hand, and not one ship was lost.",
    "The sailors never forgot it. When she grew too old for the stairs, they built her a house by the harbour and "
    "brought her fish every day.",
]
TEXT = "\n\n".join(PARAGRAPHS)


def read(data, filename):
    (passage,) = parse_passage_file(data, filename)
    return passage.title, passage.text


def saved(document):
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def zipped(content):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", content)
    return file.getvalue()


class Handout(FPDF):
    def header(self):
        self.set_font("Times", size=12)
        self.cell(text="Reading practice, class 7")
        self.ln(20)

    def footer(self):
        self.set_y(-15)
        self.cell(text=f"Hill School, page {self.page_no()}")


def make_pdf(paragraphs=PARAGRAPHS, *, kind=FPDF, space=3, align="L"):
    pdf = kind(format=(148, 210))
    pdf.add_page()
    pdf.set_font("Times", size=18)
    pdf.multi_cell(0, 10, TITLE, new_x="LMARGIN")
    pdf.set_font("Times", size=12)
    for paragraph in paragraphs:
        pdf.multi_cell(0, 6, paragraph, new_x="LMARGIN", align=align)
        pdf.ln(space)
    return pdf


def with_scan(pdf):
    pdf.add_page()
    pdf.image(Image.new("L", (50, 70), 200), 0, 0, pdf.w, pdf.h)
    return bytes(pdf.output())


def locked_pdf():
    pdf = make_pdf()
    pdf.set_encryption(owner_password="owner", user_password="user")
    return bytes(pdf.output())


def blank_pdf(pages):
    pdf = FPDF()
    for _ in range(pages):
        pdf.add_page()
    return bytes(pdf.output())


def swelling_pdf():
    stream = zlib.compress(b"BT /F 1 Tf (many words) Tj ET\n" * 2_000_000)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (len(stream), stream)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["Marta", "Zoë", "Renée", "O’Hara", "“Marta” — €5 Ñandú"])
def test_encodings(encoding, name):
    text = TEXT.replace("Marta", name, 1)
    assert read(text.replace("\n", "\r\n").encode(encoding), "a.txt") == ("", text)


@pytest.mark.parametrize("head", ["#\xa0{}", "\x1b[32m# {}\x1b[0m", "---\rdraft: yes\r---\r# {}"])
def test_markdown_marks_are_known_beside_odd_characters(head):
    assert read(f"{head.format(TITLE)}\n\n{TEXT}".encode(), "a.md") == (TITLE, TEXT)


@pytest.mark.parametrize(
    ("filename", "passage_id"),
    [("Light.TXT", "Light"), ("C:\\unit\\b.txt", "b"), ("Unit 3.2", "Unit 3.2"), ("", "passage")],
)
def test_id_is_the_stem(filename, passage_id):
    assert parse_passage_file(TEXT.encode(), filename)[0].id == passage_id


def test_markdown():
    body = TEXT.replace("thirty years", "**thirty** [years](https://example.org)[^1]").replace(". ", ".\n")
    body = body.replace("lamp", "`lamp`\0").replace("rocks.", "<em>rocks</em>. ![A ship](ship.png)")
    source = (
        f"---\nlevel: B1\n---\n# The *Lighthouse*\n\n{body}\n\n```\ncode\n```\n\n    x = 1\n\n<!-- note -->\n\n---\n"
    )
    assert read(source.encode(), "a.md") == (TITLE, TEXT)


@pytest.mark.parametrize("source", ["\n".join(PARAGRAPHS), "\n\n".join(f"\t{p}" for p in PARAGRAPHS)])
def test_markdown_typed_like_plain_text(source):
    assert read(source.encode(), "a.md") == ("", TEXT)


def test_word_keeps_links_insertions_and_tables():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Class 7"
    document.add_heading("A light in the dark.", 0)
    paragraph = document.add_paragraph("Old ")
    for xml in (
        '<w:hyperlink {}><w:r><w:t xml:space="preserve">Marta </w:t></w:r></w:hyperlink>',
        "<w:del {}><w:r><w:delText>kept</w:delText><w:br/></w:r></w:del>",
        "<w:moveFrom {}><w:r><w:t>moved</w:t></w:r></w:moveFrom>",
        "<w:r {}><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>",
        "<w:ins {}><w:r><w:t>looked</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    paragraph.add_run(PARAGRAPHS[0].removeprefix("Old Marta looked"))
    table = document.add_table(1, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = PARAGRAPHS[1]
    document.add_paragraph(PARAGRAPHS[2])
    assert read(saved(document), "a.docx") == read(saved(document), "") == ("A light in the dark.", TEXT)


@pytest.mark.parametrize("align", ["L", "J"])
@pytest.mark.parametrize("space", [0, 3])
def test_pdf(space, align):
    assert read(bytes(make_pdf(space=space, align=align).output()), "a.pdf") == (TITLE, TEXT)


@pytest.mark.parametrize("repeats", [1, 10])
def test_pdf_headers_and_footers(repeats):
    paragraphs = [" ".join(PARAGRAPHS * repeats)] * 2  # long, so that sentences cross the page breaks
    pdf = make_pdf(paragraphs, kind=Handout)
    assert read(bytes(pdf.output()), "a.pdf") == (TITLE, "\n\n".join(paragraphs))


def test_pdf_second_column_that_starts_above_the_title():
    pdf = make_pdf([])
    pdf.set_y(30)
    pdf.multi_cell(60, 6, "\n\n".join(PARAGRAPHS[:2]))
    pdf.set_xy(78, 8)
    pdf.multi_cell(60, 6, PARAGRAPHS[2])
    title, text = read(bytes(pdf.output()), "a.pdf")
    assert (title, text.split()) == (TITLE, TEXT.split())


def test_pdf_line_end_hyphens():
    ending = "Her story was printed in a very respectable inter-\nnational paper, and she became a well-\nknown woman."
    _, text = read(bytes(make_pdf([*PARAGRAPHS, ending]).output()), "a.pdf")
    assert text == TEXT + "\n\n" + ending.replace("inter-\n", "inter").replace("\n", "")


def test_pdfs_are_read_from_several_threads():
    data = bytes(make_pdf().output())
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(read, [data] * 3, ["a.pdf"] * 3)) == {(TITLE, TEXT)}


def test_json_lines(tmp_path):
    records = [{"id": 7, "title": TITLE, "text": TEXT, "level": "B1"}, {"title": None, "text": TEXT + "\u2028"}]
    path = tmp_path / "set.jsonl"
    path.write_bytes("\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records).encode("utf-8-sig"))
    assert [(p.id, p.title, p.text) for p in read_passages(path)] == [("7", TITLE, TEXT), ("set-3", "", TEXT)]


def second_line(line):
    return lambda: f"{json.dumps({'text': TEXT})}\n{line}\n".encode()


REFUSED = [
    ("empty.txt", bytes, "empty"),
    ("blank.jsonl", lambda: b"\n\n", "empty"),
    ("big.txt", lambda: bytes(MAX_FILE_BYTES + 1), "over 10 MB"),
    ("binary.txt", lambda: bytes(range(256)) * 9, "binary"),
    ("zeros.txt", lambda: bytes(999), "binary"),
    *[(f"a{suffix}", TEXT.encode, "Save the passage as") for suffix in (".doc", ".rtf", ".odt", ".html")],
    ("rich.txt", lambda: b"{\\rtf1 " + TEXT.encode(), "Save the passage as"),
    ("photo.jpg", lambda: b"\xff\xd8\xff", "OCR"),
    ("text.docx", TEXT.encode, "damaged"),
    ("cut.docx", lambda: saved(docx.Document())[:-99], "damaged"),
    ("other.docx", lambda: zipped(b"<a/>"), "damaged"),
    ("locked.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(999), "password"),
    ("bomb.docx", lambda: zipped(bytes(MAX_UNPACKED_BYTES + 1)), "unpacks"),
    ("cut.pdf", lambda: blank_pdf(1)[:99], "damaged"),
    ("locked.pdf", locked_pdf, "password"),
    ("scan.pdf", lambda: with_scan(FPDF()), "no text"),
    ("mixed.pdf", lambda: with_scan(make_pdf(kind=Handout)), "Page 2 .* scan"),
    ("book.pdf", lambda: blank_pdf(MAX_PDF_PAGES + 1), "51 pages"),
    ("bomb.pdf", swelling_pdf, "unpacks"),
    ("a.jsonl", second_line("{oops"), "line 2: .*not valid JSON"),
    ("b.jsonl", second_line("[" * 99_999), "line 2: .*not valid JSON"),
    ("c.jsonl", second_line('{"text": 3}'), 'line 2: .*"text"'),
    ("d.jsonl", second_line('{"text": "Hello."}'), "line 2: .*too short"),
    ("e.jsonl", second_line('{"text": "", "id": []}'), 'line 2: "id"'),
]


@pytest.mark.parametrize(("filename", "make", "cause"), REFUSED, ids=[case[0] for case in REFUSED])
def test_refusals(filename, make, cause):
    with pytest.raises(InputError, match=f"^{filename}: .*{cause}") as refusal:
        parse_passage_file(make(), filename)
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone\n.txt", "no such file"), (".", "directory"), ("a" * 999, "cannot be read"), ("\0", "name")],
)
def test_paths_that_cannot_be_read(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_passages(tmp_path / name)
    assert str(refusal.value).isprintable()
