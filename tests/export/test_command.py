import argparse
import errno
import io
from pathlib import Path

import pytest

from clozebot.bot.cli.export import add_arguments, run
from clozebot.tools import InputError

TYPED = "Ana left her (1) ____ at home, so she got (2) ____.\n1. A. hat B. umbrella C. cat\n2. A. wet B. rich C. tall\n"


@pytest.fixture(autouse=True)
def typed_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test.txt").write_text(TYPED + "Answers: 1. B 2. A\n")


def export(line):
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return run(parser.parse_args(line.split()))


def on_disk():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--to pdf --out quiz.pdf", ["quiz.pdf", "quiz-B.pdf", "quiz-key.pdf"]),
        ("--to DOCX --out unit-3.2", ["unit-3.2.docx", "unit-3.2-B.docx", "unit-3.2-key.docx"]),
        ("--to pdf --out .", ["cloze-test-A.pdf", "cloze-test-B.pdf", "cloze-test-key.pdf"]),
        ("--to moodle --out quiz.XML", ["quiz.XML"]),
        ("--to canvas --out quiz.zip", ["quiz.zip"]),
        ("--to anki --out quiz", ["quiz.apkg"]),
    ],
)
def test_files_are_written_and_listed(options, names, capsys):
    assert export(f"test.txt {options}") == 0
    assert capsys.readouterr().out.splitlines() == names
    assert on_disk().keys() == {"test.txt", *names}


def test_standard_input_is_read(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("test.txt").read_bytes())))
    export("- --to moodle --out quiz.xml")
    assert "hat~=umbrella~cat" in Path("quiz.xml").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("test.txt --to pdf --out mine.pdf", "mine-key.pdf exists already.*--force"),
        ("unkeyed.txt --to pdf --out quiz.pdf", "no key"),
        ("missing.txt --to pdf --out quiz.pdf", "no such file"),
        ("test.txt --to pdf --out nowhere/quiz.pdf", "no folder nowhere"),
        ("test.txt --to pdf --out nowhere/", "no folder nowhere"),
        ("test.txt --to pdf --out quiz.docx", "makes a .pdf file"),
        ("test.txt --to pdf --out -", "name of a file"),
        ("test.txt --to pdf --out folder.pdf --force", "folder-B.pdf exists, and is not an ordinary file"),
        (f"test.txt --to pdf --out {'x' * 250}.pdf", "Nothing was written"),
        ("typed.docx --to docx --out typed.docx --force", "is the test that is being exported"),
        ("typed.docx --to docx --out link.docx --force", "is the test that is being exported"),
    ],
)
def test_a_refusal_changes_nothing(line, message):
    Path("mine-key.pdf").write_text("mine")
    Path("unkeyed.txt").write_text(TYPED)
    Path("folder-B.pdf").mkdir()
    Path("typed.docx").write_bytes(word_file(Path("test.txt").read_text()))
    Path("link.docx").symlink_to("typed.docx")
    before = on_disk()
    with pytest.raises(InputError, match=message):
        export(line)
    assert on_disk() == before


def word_file(text):
    import docx

    document, buffer = docx.Document(), io.BytesIO()
    for line in text.splitlines():
        document.add_paragraph(line)
    document.save(buffer)
    return buffer.getvalue()


def test_force_replaces_a_file():
    Path("quiz.xml").write_text("old")
    export("test.txt --to moodle --out quiz.xml --force")
    assert on_disk().keys() == {"test.txt", "quiz.xml"}
    assert "<quiz>" in Path("quiz.xml").read_text()


def test_a_locked_key_leaves_the_old_worksheets_beside_it(monkeypatch):
    for name in ("quiz.pdf", "quiz-key.pdf"):
        Path(name).write_text("old")
    before, replace = on_disk(), Path.replace

    def replace_unless_open(path, target):
        if path.name == "quiz-key.pdf":
            raise PermissionError(errno.EACCES, "The file is open in another program")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    with pytest.raises(InputError, match="open in another program"):
        export("test.txt --to pdf --out quiz.pdf --force")
    assert on_disk() == before


def test_notes_tell_of_tests_left_out_and_keys_to_check(capsys):
    Path("batch.jsonl").write_text(
        '{"text": "No gap here.", "gaps": []}\n'
        '{"text": "It ___ cold.", "gaps": [{"options": ["am", "is"], "choice": 1}]}\n'
        '{"text": "I ___ cold.", "gaps": [{"options": ["am", "is"], "answer": 1, "choice": 0, "disputed": true}]}\n'
    )
    export("batch.jsonl --to moodle --out quiz.xml")
    notes = capsys.readouterr().err
    assert all(note in notes for note in ("Left out 1 test", "1 gap is the solver's answer", "disputes the key to 1"))
    assert Path("quiz.xml").read_text().count("am~=is") == 2
