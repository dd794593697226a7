"""An Anki package: one cloze card for each gap, with the options as its hint."""

import hashlib
import itertools
import re
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import genanki

from clozebot.tools.cloze import ClozeTest, Item, Span
from clozebot.tools.export.markup import as_paragraphs, escape, explanation, zip_file
from clozebot.tools.export.preparing import UNTITLED
from clozebot.tools.formats.sentences import sentence_around

# Anki knows a note type by this number, so it must never change.
_MODEL_ID = 1_739_204_586_113
_RESERVED = "{}:[\\"  # cloze marks, and the [sound:] and [latex] tags
_MAX_WHOLE_PASSAGE_CHARACTERS = 3000
_SENTENCES_AROUND_GAP = 3
_SENTENCES_AROUND_CLUE = 1
_HEADING = "{{#Title}}<h3>{{Title}}</h3>{{/Title}}"
_STYLE = """\
.card { font: 19px/1.5 sans-serif; text-align: left; max-width: 40em; margin: 1em auto; padding: 0 1em; }
.cloze { font-weight: bold; color: #0b57d0; }
.nightMode .cloze { color: #a8c7fa; }
"""


def write(tests: Sequence[ClozeTest]) -> bytes:
    front = _HEADING + "{{cloze:Text}}"
    model = genanki.Model(
        _MODEL_ID,
        "clozebot",
        fields=[{"name": name} for name in ("Text", "Back Extra", "Title")],
        templates=[{"name": "Gap", "qfmt": front, "afmt": front + "{{#Back Extra}}<hr>{{Back Extra}}{{/Back Extra}}"}],
        css=_STYLE,
        model_type=genanki.Model.CLOZE,
    )
    decks: dict[str, genanki.Deck] = {}
    positions = itertools.count(1)
    for test in tests:
        name = "clozebot::" + (test.title or UNTITLED).replace("::", ": :")  # two colons would start a subdeck
        deck = decks.setdefault(name, genanki.Deck(int(hashlib.sha256(name.encode()).hexdigest()[:10], 16), name))
        for guid, fields in _notes(test):
            deck.add_note(genanki.Note(model, fields, guid=guid, due=next(positions)))
    return zip_file({"collection.anki2": _collection(genanki.Package(list(decks.values()))), "media": b"{}"})


def _collection(package: genanki.Package) -> bytes:
    """genanki's own `write_to_file` leaves a copy of the answers among the temporary files."""
    now = time.time()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "collection")
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            package.write_to_db(database.cursor(), now, itertools.count(int(now * 1000)))
        return path.read_bytes()


def _notes(test: ClozeTest) -> Iterator[tuple[str, list[str]]]:
    passage = test.passage
    for item, key in zip(test.gaps, test.key_spans, strict=True):
        text = "\n\n[…]\n\n".join(_excerpt_html(passage, span, key, item) for span in _shown(passage, key, item))
        extra = "<br>".join(escape(line, _RESERVED) for line in explanation(item))
        # Editing a distractor keeps the note's identity. The id alone will not do, since many tests share one.
        yield genanki.guid_for(test.id, passage, key.start), [as_paragraphs(text), extra, escape(test.title, _RESERVED)]


def _shown(passage: str, key: Span, item: Item) -> list[Span]:
    """The whole passage if it is short, and otherwise the sentences around the gap and its clues."""
    if len(passage) <= _MAX_WHOLE_PASSAGE_CHARACTERS:
        return [Span(0, len(passage))]
    wanted = [sentence_around(passage, key, _SENTENCES_AROUND_GAP)]
    for clue in item.clues:
        if found := re.search(r"\s+".join(map(re.escape, clue.split())), passage):  # it may run over a line's end
            wanted.append(sentence_around(passage, Span(*found.span()), _SENTENCES_AROUND_CLUE))
    shown: list[Span] = []
    for span in sorted(wanted):
        if shown and not passage[shown[-1].end : span.start].strip():
            shown[-1] = Span(shown[-1].start, max(shown[-1].end, span.end))
        else:
            shown.append(span)
    return shown


def _excerpt_html(passage: str, span: Span, key: Span, item: Item) -> str:
    if not span.start <= key.start < span.end:
        return escape(span.of(passage), _RESERVED)
    pieces = passage[span.start : key.start], item.key, " / ".join(item.options), passage[key.end : span.end]
    before, answer, hint, after = (escape(piece, _RESERVED) for piece in pieces)
    return f"{before}{{{{c1::{answer}::{hint}}}}}{after}"
