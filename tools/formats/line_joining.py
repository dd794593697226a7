"""Tells the line breaks that end a paragraph from those that wrapping put in, and undoes the latter."""

import re
from itertools import pairwise
from typing import NamedTuple

from clozebot.tools.formats.cleaning import SOFT_HYPHEN
from clozebot.tools.formats.limits import MAX_TITLE_CHARACTERS

_SENTENCE_END = re.compile(r"""[.?!…:]["'”’)\]]*$""")
_LIST_MARK = re.compile(r"[•◦▪●*]|(?:-|\d{1,2}[.)]|\(?[a-z]\)|[a-h]\.) ")
_SPEAKER = re.compile(r"[A-Z][a-z]*: ")
_BROKEN_WORD = re.compile(r"(\w+)-$")
_PAGE_NUMBER = re.compile(r"(?:page |p\. ?)?\d{1,3}(?: ?(?:of|/) ?\d{1,3})?|[-–—\[] ?\d{1,3} ?[-–—\]]", re.IGNORECASE)
_EMAIL_QUOTE = re.compile(r"^(?:>+(?: |$))+", re.MULTILINE)
_GREETING = re.compile(r"(?:(?:My d|D)ear(?:est)?|Hi|Hello|Hey|Good (?:morning|afternoon|evening))\b")
_MAX_TITLE_WORDS = 14
_TAIL_CHARACTERS = 40  # patterns anchored at the end see only this much, which keeps them linear
_NARROWEST_WRAP = 20
_WIDEST_WRAP = 250


class _Wrapping(NamedTuple):
    """The width that a text was wrapped to, in characters. It is a range, as letters may differ in width."""

    least: float
    most: float

    def broke(self, line: str, following: str) -> bool:
        """Whether `line` ended only because the next word did not fit."""
        if len(line) > self.most or _SPEAKER.match(following):
            return False
        return _length_with_next_word(line, following) > self.least * (1 if ends_sentence(line) else 0.85)


def split_paragraphs(text: str) -> list[str]:
    """The paragraphs of a text that `clean_characters` returned, each on one line."""
    lines = _without_page_numbers(_EMAIL_QUOTE.sub("", text).split("\n"))
    filled = [line for line in lines if line]
    has_single_breaks = any(all(pair) for pair in pairwise(lines))
    if not has_single_breaks and 3 * sum(_runs_on(*pair) for pair in pairwise(filled)) >= len(filled):
        lines = filled  # wrapped text pasted into a word processor, where each line became a paragraph
    wrapping, spellings = _measure_wrapping(lines), find_spellings(text)

    paragraphs: list[str] = []
    for previous, line in pairwise(["", *lines]):
        if not line:
            continue
        is_first = len(paragraphs) == 1 and paragraphs[0] == previous
        if paragraphs and (
            _runs_on(paragraphs[-1], line) or (previous and _continues(previous, line, wrapping, is_first=is_first))
        ):
            paragraphs[-1] = join_lines(paragraphs[-1], line, spellings)
        else:
            paragraphs.append(line)
    return [paragraph.removesuffix(SOFT_HYPHEN) for paragraph in paragraphs]


def find_spellings(text: str) -> set[str]:
    """The words and hyphenated pairs in a text. The writer's own spelling settles a line-end hyphen."""
    return set(re.findall(r"\w+", text.lower())) | set(re.findall(r"\b(?=(\w+-\w+))", text.lower()))


def join_lines(line: str, following: str, spellings: set[str]) -> str:
    """Join two lines of one paragraph."""
    if line.endswith(SOFT_HYPHEN):
        return line[:-1] + following
    if (left := _BROKEN_WORD.search(line[-_TAIL_CHARACTERS:])) and (right := re.match(r"\w+", following)):
        if re.match(r"(?:and|or|to) \w+-\w", following) and not _is_known(left[1] + right[0]):
            return f"{line} {following}"  # "pre- and post-war"
        in_compound = line.endswith(f"-{left[0]}") or following[right.end() :].startswith("-")
        is_one_word = _is_one_word(left[1], right[0], spellings, in_compound=in_compound)
        return (line[:-1] if is_one_word else line) + following
    has_closed_dash = re.search(r"[^\s-](?:[—–]|--)$", line[-3:]) or re.match(r"—\w", following)
    return line + following if has_closed_dash else f"{line} {following}"


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-_TAIL_CHARACTERS:]))


def starts_list_entry(line: str) -> bool:
    return bool(_LIST_MARK.match(line))


def is_page_number(line: str) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(line))


def is_title_case(line: str) -> bool:
    words = re.findall(r"[^\W\d_][\w'’]*", line)
    return bool(words) and words[0][0].isupper() and all(word[0].isupper() for word in words if len(word) > 3)


def is_title(line: str) -> bool:
    words = line.split()
    if len(words) > _MAX_TITLE_WORDS or len(line) > MAX_TITLE_CHARACTERS or not any(map(str.isalnum, line)):
        return False
    if (_GREETING.match(line) and len(words) <= 4) or starts_list_entry(line) or line.endswith((",", ";", "-", "—")):
        return False
    # "Where Is My Hat?" is a title, and "Where is my hat?" a sentence.
    return not ends_sentence(line) or (
        line[-1] in "?!" and len(words) > 2 and is_title_case(line) and words[-1].istitle()
    )


def _runs_on(text: str, following: str) -> bool:
    """Whether a sentence plainly goes on, even across a blank line or a page break."""
    return (
        (len(text) >= _NARROWEST_WRAP or text.endswith(("-", SOFT_HYPHEN)))
        and following[0].islower()
        and not ends_sentence(text)
        and not starts_list_entry(following)
    )


def _continues(line: str, following: str, wrapping: _Wrapping | None, *, is_first: bool) -> bool:
    if starts_list_entry(following):
        return False
    if line.endswith(SOFT_HYPHEN) or (following[0].islower() and not ends_sentence(line)):
        return True
    if _leads_on(line, following):
        return True
    if is_first and is_title_case(line) and line[-1].isalnum() and not is_title_case(following):
        return False  # a title may fill its line
    return wrapping is not None and wrapping.broke(line, following)


def _leads_on(line: str, following: str) -> bool:
    """Whether the last word calls for another, or a quotation for its "he asked"."""
    is_quoted = following[0].islower() and re.search(r"""[?!]["'”’]$""", line[-2:])
    return bool(is_quoted or re.search(r" (?:the|an?|of|and|Mrs?\.|Ms\.|Dr\.)$", line[-5:]))


def _measure_wrapping(lines: list[str]) -> _Wrapping | None:
    """Learn the width from the lines that stop in mid-sentence. None if the text is not wrapped."""
    breaks = [(a, b) for a, b in pairwise(lines) if b and len(a) >= _NARROWEST_WRAP and not starts_list_entry(b)]
    cut = [(a, b) for a, b in breaks if (not ends_sentence(a) or _leads_on(a, b)) and len(a) <= _WIDEST_WRAP]
    if not cut:
        return None
    usual = sorted(len(a) for a, _ in cut)[len(cut) * 3 // 4]
    most = usual * 1.3
    needed = sorted(n for pair in cut if (n := _length_with_next_word(*pair)) > usual * 0.8)
    full = sum(usual * 0.8 < len(a) <= most for a, _ in breaks)
    if len(needed) <= sum(len(line) > most for line in lines) or 3 * len(needed) < full:
        return None
    longest = max(len(line) for line in lines if len(line) <= most)
    # Wrapping by character count leaves no cut line that had room for the next word.
    return _Wrapping(longest if needed[0] > longest else min(needed[len(needed) // 10] - 1, usual) * 0.97, most)


def _length_with_next_word(line: str, following: str) -> int:
    return len(line) + 1 + len(following.partition(" ")[0])


def _without_page_numbers(lines: list[str]) -> list[str]:
    """Drop the page numbers in pasted text. A bare number counts as one only inside a sentence."""
    numbers = {index for index, line in enumerate(lines) if is_page_number(line)}
    dropped = {index for index in numbers if re.match(r"(?i)page|[-–—]", lines[index])}
    for before, after in pairwise(index for index, line in enumerate(lines) if line and index not in numbers):
        if not ends_sentence(lines[before]) and lines[after][0].islower():
            dropped |= numbers.intersection(range(before, after))
    return [line for index, line in enumerate(lines) if index not in dropped]


def _is_known(word: str, least_zipf: float = 3.3) -> bool:
    return _zipf(word) >= least_zipf


def _is_one_word(left: str, right: str, spellings: set[str], *, in_compound: bool) -> bool:
    """Whether the hyphen between two halves is there only for the line break."""
    whole = left + right
    if not whole.isalpha() or (right[0].isupper() and not whole.isupper()) or f"{left}-{right}".lower() in spellings:
        return False
    if whole.lower() in spellings:
        return True
    # Word lists hold "wellbeing" and "nonprofit", but whoever broke the line there most likely typed the hyphen.
    if in_compound or left.lower() in ("well", "self", "half", "non", "no", "e"):
        return _is_known(whole, 3.8) or not _is_known(right, 2.5)
    if _is_known(whole) or min(_zipf(left), _zipf(right)) < 2.5:
        return True
    # Two common words: "longterm" is only a misspelling of "long-term" unless it is common for such a pair.
    return _zipf(whole) > max(0, _zipf(left) + _zipf(right) - 7)


def _zipf(word: str) -> float:
    from wordfreq import zipf_frequency

    return zipf_frequency(word, "en")
