"""Turns pasted text and files into clean passages. Every refusal is an InputError of one line."""

from pathlib import Path

from clozebot.tools.cloze import Passage
from clozebot.tools.errors import InputError
from clozebot.tools.formats.cleaning import clean_characters, clean_line, mend_paragraph
from clozebot.tools.formats.files import check_content, decode_text, located, read_document, read_file, split_name
from clozebot.tools.formats.json_lines import filled_lines, label, load_line
from clozebot.tools.formats.language import is_english
from clozebot.tools.formats.limits import (
    MAX_CHARACTERS,
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    MAX_WORD_CHARACTERS,
    MAX_WORDS,
    MIN_WORDS,
    SHORTEN,
    check_characters,
)
from clozebot.tools.formats.line_joining import is_title, split_paragraphs

__all__ = [
    "MAX_CHARACTERS",
    "MAX_FILE_BYTES",
    "MAX_UNPACKED_BYTES",
    "MAX_WORDS",
    "MIN_WORDS",
    "decode_text",
    "parse_passage",
    "parse_passage_file",
    "read_file",
    "read_passages",
]

_MAX_CLEANINGS = 4


def parse_passage(text: str, *, passage_id: str = "passage", title: str = "") -> Passage:
    """Clean and check a text. Unless `title` is given, a title line moves from the text to the title.

    Parsing a passage's own text and title again changes nothing.
    """
    check_characters(len(text) + len(title))
    # One repair can lay bare the need for another, as when a soft hyphen stood inside a garbled accent.
    for _ in range(_MAX_CLEANINGS):
        before, (text, title) = (text, title), _cleaned(text, title)
        _check_prose(text)
        if (text, title) == before:
            break
    return Passage(id=passage_id, title=title, text=text)


def parse_passage_file(data: bytes, filename: str) -> list[Passage]:
    """Read an upload or standard input. A .jsonl file gives many passages, any other file one."""
    name = split_name(filename)
    stem = name.stem or "passage"
    with located(name.shown):
        check_content(data, "passage")
        if name.suffix == ".jsonl" or (not name.suffix and data.startswith(b'{"')):
            return _parse_json_lines(decode_text(data), stem)
        document = read_document(data, name.suffix)
        return [parse_passage(document.text, passage_id=stem, title=document.title)]


def read_passages(path: str | Path) -> list[Passage]:
    """Read the passages in a file."""
    return parse_passage_file(read_file(Path(path)), Path(path).name)


def _cleaned(text: str, title: str) -> tuple[str, str]:
    paragraphs = [mend_paragraph(paragraph) for paragraph in split_paragraphs(clean_characters(text))]
    title = clean_line(title)
    if not title and len(paragraphs) > 1 and is_title(paragraphs[0]):
        title = paragraphs.pop(0)
    return "\n\n".join(paragraphs), title


def _parse_json_lines(source: str, stem: str) -> list[Passage]:
    passages = []
    for number, line in filled_lines(source):
        with located(f"line {number}"):
            passages.append(_parse_record(line, f"{stem}-{number}"))
    if not passages:
        raise InputError("The file is empty. Put one passage on each line.")
    return passages


def _parse_record(line: str, default_id: str) -> Passage:
    advice = 'Write one object on each line, like {"text": "..."}.'
    record = load_line(line, advice)
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise InputError(f'There is no "text" string. {advice}')
    passage_id, title = (clean_line(label(record, field)) for field in ("id", "title"))
    return parse_passage(record["text"], passage_id=passage_id or default_id, title=title)


def _check_prose(text: str) -> None:
    if not text:
        raise InputError(f"The passage is empty. Give an English text of at least {MIN_WORDS} words.")
    words = [word for word in text.split() if any(map(str.isalnum, word))]
    if len(words) > MAX_WORDS:
        raise InputError(f"The passage is too long: {len(words):,} words. {SHORTEN}")
    if max(map(len, text.split())) > MAX_WORD_CHARACTERS:
        raise InputError(f"The passage has over {MAX_WORD_CHARACTERS} characters without a space. Give English prose.")
    # A few words say little about the language, but Chinese or Thai fill a page with few spaces.
    if (len(words) >= MIN_WORDS or len(text.encode()) > 12 * MIN_WORDS) and not is_english(text):
        raise InputError("The passage does not seem to be in English. Give an English text.")
    if len(words) < MIN_WORDS:
        raise InputError(
            f"The passage is too short: it has {len(words)} of the {MIN_WORDS} words needed. Add more text."
        )
