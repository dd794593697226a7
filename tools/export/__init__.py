"""Tests as files for paper, Moodle, Canvas and Anki. A format's library is imported when it is first used."""

import re
import unicodedata
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from clozebot.tools.arguments import checked_tests
from clozebot.tools.cloze import ClozeTest
from clozebot.tools.errors import InputError
from clozebot.tools.export.preparing import common_title, prepared

__all__ = ["FORMATS", "SUFFIXES", "ExportedFile", "export_tests"]

SUFFIXES = {"pdf": ".pdf", "docx": ".docx", "moodle": ".xml", "canvas": ".zip", "anki": ".apkg"}
FORMATS: tuple[str, ...] = tuple(SUFFIXES)

_PAPER_FORMATS = ("pdf", "docx")
_MAX_STEM_CHARACTERS = 50


class ExportedFile(NamedTuple):
    name: str
    content: bytes
    is_key: bool
    """Whether the file shows answers."""


def export_tests(tests: ClozeTest | Sequence[ClozeTest], to: str, *, seed: int = 0) -> list[ExportedFile]:
    """For paper, version A, version B and the key; otherwise one file. `seed` orders version B's options.

    Raises InputError.
    """
    if to not in FORMATS:
        raise InputError(f"There is no such export format. Choose one of {', '.join(FORMATS)}.")
    ready = prepared(checked_tests(tests))
    stem, suffix = _file_stem(common_title(ready)), SUFFIXES[to]
    write = import_module(f"{__name__}.to_{to}").write
    if to not in _PAPER_FORMATS:
        return [ExportedFile(f"{stem}-{to}{suffix}", write(ready), is_key=True)]

    from clozebot.tools.export.worksheets import printouts

    version_a, version_b, key = map(write, printouts(ready, seed))
    return [
        ExportedFile(f"{stem}-A{suffix}", version_a, is_key=False),
        ExportedFile(f"{stem}-B{suffix}", version_b, is_key=False),
        ExportedFile(f"{stem}-key{suffix}", key, is_key=True),
    ]


def _file_stem(title: str) -> str:
    """Plain letters, since Discord drops any others from an attachment's name."""
    plain = unicodedata.normalize("NFKD", title.lower()).encode("ascii", "ignore").decode().replace("'", "")
    return "-".join(re.findall("[a-z0-9]+", plain[:_MAX_STEM_CHARACTERS])) or "cloze-test"
