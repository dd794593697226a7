"""Whatever a file holds, it gives a clean passage or a refusal, and how it was saved makes no difference."""

import json
import re
import textwrap
import unicodedata
from functools import cache
from io import BytesIO
from itertools import pairwise

import docx
from hypothesis import assume, given, note
from hypothesis import strategies as st

from clozebot.tools import GAP, InputError, parse_passage, parse_passage_file

SENTENCES = [
    "Every morning Zoë carried fresh bread to the little café by the harbour.",
    "The owner, Mr. Okafor, always gave her a coin and a fig.",
    "“What are you saving for?” he asked one day — and she wouldn’t say.",
    "It was a well-known secret that she had not even told to her brother.",
    "By 1998 the tin held £250, or about €300.",
    'She said, "I will buy a boat."',
    "Nobody believed her!",
    "The crossing took 40 minutes in summer and 90 in winter.",
    "Her mother-in-law (a retired pilot) taught her to read the tides.",
    "In spring she painted it yellow and rowed it across the bay.",
    "Was it worth the wait?",
    "Dr. Núñez of the U.S. Navy thought so, and wrote to tell her.",
]
NOISE = [
    *("\n", "\n\n", "\r", "-\n", "\xad", "\xad\n", ".", '"', "'", "___", "_", "\u200b", " ", "?", "\n7\n", "\n> "),
    *("The", "\u0301", "\ufeff", "\x1b[0m", "\x1b", "Ã©", "â€™", "\f", "\n- ", "\nPage 2\n", "\x19", "\x92", "&amp;"),
]
SUFFIXES = ["", ".txt", ".md", ".docx", ".pdf", ".jsonl"]
STARTS = [b"", b"%PDF-", b"PK\x03\x04", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b'{"text": "', b"---\n"]


@st.composite
def paragraphs(draw):
    sentences = draw(st.permutations(SENTENCES))[: draw(st.integers(7, len(SENTENCES)))]
    cuts = [0, *sorted(draw(st.sets(st.integers(1, len(sentences) - 1), max_size=3))), len(sentences)]
    return [" ".join(sentences[start:end]) for start, end in pairwise(cuts)]


@st.composite
def with_insertions(draw, wholes, pieces):
    whole = draw(wholes)
    for place, piece in draw(st.lists(st.tuples(st.integers(0, len(whole)), pieces), min_size=1, max_size=12)):
        whole = whole[:place] + piece + whole[place:]
    return whole


@cache
def sound_files():
    text, document, word_file = " ".join(SENTENCES), docx.Document(), BytesIO()
    document.add_paragraph(text)
    document.save(word_file)
    return [text.encode(), text.encode("utf-16"), json.dumps({"text": text}).encode(), word_file.getvalue()]


texts = paragraphs().map("\n\n".join)
noise = st.lists(st.sampled_from(NOISE) | st.characters(), min_size=1, max_size=3).map("".join)
random_files = st.tuples(st.sampled_from(STARTS), st.binary(max_size=300)).map(b"".join)
damaged_files = with_insertions(st.deferred(lambda: st.sampled_from(sound_files())), st.binary(max_size=4))


@given(random_files | damaged_files, st.sampled_from(SUFFIXES))
def test_any_bytes_give_clean_passages_or_a_refusal_of_one_line(data, suffix):
    try:
        passages = parse_passage_file(data, f"story{suffix}")
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        for passage in passages:
            assert GAP not in passage.text
            assert not {"Cc", "Cs"} & set(map(unicodedata.category, passage.text.replace("\n", "")))


@given(with_insertions(texts, noise))
def test_reading_a_passage_again_changes_nothing(text):
    once = parse_passage(text)
    assert parse_passage(once.text, title=once.title) == once


@given(
    texts,
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([".txt", ".md"]),
)
def test_encodings_and_line_endings_make_no_difference(text, encoding, line_end, suffix):
    (passage,) = parse_passage_file(text.replace("\n", line_end).encode(encoding), f"story{suffix}")
    assert (passage.title, passage.text) == ("", text)


@given(paragraphs(), st.integers(30, 120), st.sampled_from(["", "    ", "> "]))
def test_wrapping_makes_no_difference(meant, width, margin):
    wrapped = "\n\n".join(textwrap.indent(textwrap.fill(paragraph, width), margin) for paragraph in meant)
    note(wrapped)
    # Where most lines happen to end with a sentence, little tells them from paragraphs.
    assume(len(re.findall(r"\w\n.", wrapped)) > len(re.findall(r"[^\w\n]\n.", wrapped)))
    passage = parse_passage(wrapped)
    assert (passage.title, passage.text.split("\n\n")) == ("", meant)
