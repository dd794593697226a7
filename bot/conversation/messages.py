"""Telling a message's request from the passage or test that is pasted with it. Only the request goes to an LLM."""

import re
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

# Before any thread runs. wordfreq enters it by a submodule, which fails while another thread is importing it.
import ftfy  # noqa: F401

from clozebot.tools.formats.cloze_tests import looks_like_test
from clozebot.tools.formats.limits import MAX_CHARACTERS, MIN_WORDS
from clozebot.tools.formats.line_joining import ends_sentence
from clozebot.tools.formats.sentences import split_sentences

MAX_REQUEST_CHARACTERS = 600

_COLON = re.compile(r"[:：](?!\d|//)")
_OPENS_A_REQUEST = re.compile(
    r"\W*(?:(?:hi|hey|hello|ok|now|and|then)\W+)?(?:please|pls|(?:can|could|would|will) (?:you|i|we)|"
    r"i(?:['’]d| would| need| want)|give|make|create|generate|write|turn|prepare|build|solve|answer|judge|check|"
    r"explain|which|why|is|are|does|quiz me|test me|here(?: is|['’]s))\b",
    re.IGNORECASE,
)
_ASKS_WHY = re.compile(r"why|explain", re.IGNORECASE)
_NAMES_THE_WORK = re.compile(
    r"\b(?:gaps?|blanks?|items?|questions|quiz|cloze|passage|[ABC][12]|(?:a|this|my) (?:old )?(?:test|text|article)|"
    r"(?:my|the) (?:answers?|key)|(?:number|question) (?:\d+|one|two|three|four|five)|"
    r"(?:solve|judge|check|from|of|on) (?:this|these)(?! [a-z]{4,}(?<!please))|(?:solve|judge|check) it)\b",
    re.IGNORECASE,
)
_IS_PLAINLY_A_REQUEST = re.compile(
    r"\b(?:\d+ gaps|cloze|long.inference|(?:questions|items) from this)\b", re.IGNORECASE
)
# Of those in the Latin script. Any other script gives itself away.
_OTHER_LANGUAGES = "es pt fr de it nl pl tr id vi ro sv cs hu".split()
_ENGLISH_ZIPF = 4.5
_ZIPF_LEAD = 1.0
_MIN_FOREIGN_WORDS = 4
_MAX_SENTENCES = 3
_MAX_SENTENCE_WORDS = 25


class Parts(NamedTuple):
    request: str
    material: str


def split_message(text: str) -> Parts:
    """A title or a sentence that is taken for a request is lost from its passage, so doubt leaves it there."""
    for parts in _cuts(text) if len(text) <= MAX_CHARACTERS else ():
        if _is_request(parts.request) and _is_material(parts.material):
            return parts._replace(request=parts.request.rstrip(":："))
    if not _is_material(text) or _is_long_request(text):
        return Parts(text.strip(), "")
    return Parts("", text)


def _cuts(text: str) -> Iterator[Parts]:
    """After a colon, the first line or the first sentence; or before the last line."""
    start = len(text) - len(text.lstrip())
    line = text[start:].partition("\n")[0]
    colon, sentences = _COLON.search(line), split_sentences(line)
    # What follows "Why was number 3 wrong?" is more of the question.
    sentence_end = sentences[0].end if sentences and not _ASKS_WHY.match(line) else None
    for end in filter(None, (colon and colon.end(), len(line), sentence_end)):
        yield Parts(line[:end].strip(), text[start + end :].lstrip(" "))
    rest, _, last = text.rstrip().rpartition("\n")
    if ends_sentence(rest.rstrip()) or looks_like_test(rest):  # not a wrapped line
        yield Parts(last.strip(), rest)


def _is_material(text: str) -> bool:
    return len(text) > MAX_REQUEST_CHARACTERS or len(text.split()) >= MIN_WORDS or looks_like_test(text)


def _is_request(line: str) -> bool:
    if len(line) > MAX_REQUEST_CHARACTERS or "__" in line or line.istitle() or looks_like_test(line):
        return False
    sentences = [span.of(line) for span in split_sentences(line)]
    if len(sentences) > _MAX_SENTENCES or any(len(each.split()) > _MAX_SENTENCE_WORDS for each in sentences):
        return False
    # No passage opens in lower case.
    leads_in = (line.endswith(":") or line[:1].islower()) and _NAMES_THE_WORK.search(sentences[-1])
    return bool(leads_in) or any(map(_asks_for_work, sentences)) or _is_foreign(line)


def _is_long_request(text: str) -> bool:
    is_brief = len(text) <= MAX_REQUEST_CHARACTERS and not looks_like_test(text)
    return is_brief and _asks_for_work(split_sentences(text)[0].of(text))


def _asks_for_work(sentence: str) -> bool:
    has_both_signs = _OPENS_A_REQUEST.match(sentence) and _NAMES_THE_WORK.search(sentence)
    return bool(has_both_signs or _IS_PLAINLY_A_REQUEST.search(sentence))


def _is_foreign(line: str) -> bool:
    """By word frequencies, since a language guesser errs on so few words."""
    from wordfreq import zipf_frequency

    words = re.findall(r"[^\W\d_]+", line)
    if sum(letter > "\u036f" for word in words for letter in word) > len(line) / 3:
        return True
    words = [word for place, word in enumerate(words) if word.islower() or not place]  # not names

    def commonness(language: str) -> float:
        return fmean(zipf_frequency(word, language, "small") for word in words)

    could_be_a_title = len(words) < _MIN_FOREIGN_WORDS and not re.search(r"\d|:$", line)
    if not words or could_be_a_title or (english := commonness("en")) >= _ENGLISH_ZIPF:
        return False
    return any(commonness(language) > max(english + _ZIPF_LEAD, _ENGLISH_ZIPF - 0.5) for language in _OTHER_LANGUAGES)
