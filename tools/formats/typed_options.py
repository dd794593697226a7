"""Finds the rows of options in a typed test, with any answer that is marked in a row or follows it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, pairwise
from statistics import mode
from typing import NamedTuple

from clozebot.tools.cloze import LETTERS
from clozebot.tools.formats.limits import MAX_OPTION_CHARACTERS
from clozebot.tools.formats.typed_gaps import BLANK
from clozebot.tools.formats.typed_keys import HEADING, NOTE, Answer
from clozebot.tools.formats.typed_sheet import BLOT, Sheet

QUESTION_NUMBER = (
    r"(?:(?:\(\s?(?P<filled>[A-Ea-e])?\s?\)|\[\s?\]|_{2,20})[ \t]?)?"  # where a student writes the answer
    r"(?P<word>(?i:Question|Q|No|Gap|Blank)\.?[ ]?)?"
    r"[(\[]?(?<!\d)(?P<number>\d{1,3})(?!\d)(?P<mark>[ ]?[)\]][.:]?|[ ]?[.:、](?!\d)\)?)?"
)
_TICK = r"(?:[*✓✔√☑✅]|\[[xX]\])"
_LABEL = re.compile(
    rf"(?:(?<![^\n\t]){_TICK}[ ]|(?:(?<![^\s(\[])|(?<=\d[.)])){_TICK})?"
    r"(?:(?P<enclosed>\([A-Fa-f]\)|\[[A-Fa-f]\])\.?"
    r"|(?<![A-Z])(?!A\.[MD]\.|[BD]\.C\.)(?P<upper>[A-F])(?:[ ]?\.(?!\.)\)?|[)、])"
    r"|(?<![^\W\d])(?<!['’-])(?P<lower>[a-f])(?:\.(?![.]|[a-z]\.\s)\)?|[)、])"
    r"|(?<!\S)(?P<bare>[A-F])(?::|[ ][-–])?(?=[ \t]))"
)
_ROW_NUMBER = re.compile(rf"(?<![^\s\0.!?\"”])(?!(?<=\d\.)\d+\s){QUESTION_NUMBER}\s?\s?\Z")  # not the 5 of 2.5
_NEXT_NUMBER = re.compile(rf"(?<=\s){QUESTION_NUMBER}")
_TICKED = re.compile(
    rf"^{_TICK}[ ]?|[ ]?(?:[(\[]?{_TICK}[)\]]?|(?i:[(\[](?:correct|right|answer|key)(?: answer)?[)\]]))$"
)
_ANSWER_HEAD = (
    rf"(?P<open>[(\[])?{HEADING}(?:\](?(open)(?=[ ]?[A-E])|(?!))|[ ]?[:=]|[ ][–-](?=[ ])"
    r"|(?:[ ]is:?)?(?=[ \t]\(?[A-E][.)]?(?:\n|\Z|[ \t]\(?\d{1,3}[.)][ ]?[A-Z(_])))"
)
_ANSWER_IN_LINE = re.compile(
    # Without a colon, "answer B." may be one option and the next one's letter.
    rf"(?<=[\s(\[])(?:(?:(?={HEADING}[ ]?:)|(?![a-z])(?<![A-Ea-e][.)\]]\s)(?<![A-Ea-e]\)))"
    rf"{_ANSWER_HEAD}|{NOTE}|->|=>|→)"
)
_ANSWER = re.compile(rf"\s*+(?:{_ANSWER_HEAD}|->|=>|→)[ \t]?(?:\n(?=\(?[A-E]\)?$))?", re.MULTILINE)
_NOTE = re.compile(rf"\s*+{NOTE}")
_LONE_LETTER = re.compile(r"(?:\t|\n\n?)[(\[]?([A-E])[)\]]?$|[ ][(\[]([A-E])[)\]]$", re.MULTILINE)
_BLANK = re.compile(BLANK)
_INITIALS = re.compile(r"(?!(?:[A-Z]\.){2,}\s)(?:[A-Z]\.\s*)+")  # "J. B." starts a name, but "U.S." is a word
_UNLETTERED = re.compile(r"[(\[{]([^()\[\]{}\0]{5,400})[)\]}]")
_REACH = len(LETTERS) * (MAX_OPTION_CHARACTERS + 10)
_MAX_LABELS = 16  # in one row. It bounds the ways in which a row can be split.
_ONE_A_LINE = "Put each option on a line of its own."


class Row(NamedTuple):
    start: int
    end: int
    options: tuple[str, ...]
    answers: list[Answer]
    number: int | None = None
    is_bracketed: bool = False
    """Such a row may stand in the text, for its own gap."""


class _Label(NamedTuple):
    start: int
    end: int
    place: int
    style: str
    is_apart: bool
    """It opens a line or follows a wide space, as an initial in a name does not."""


def find_rows(sheet: Sheet) -> list[Row]:
    text = sheet.text
    labels = [_label(found) for found in _LABEL.finditer(text)]
    if len(labels) > len(text) // 5 + 100 or len(labels) > 12_000:
        raise sheet.error(0, "The test holds too many option letters. Split it into shorter tests.")
    by_style = {style: [label for label in labels if label.style == style] for style in {x.style for x in labels}}
    by_style["upper"] = [label for label in labels if label.style in ("upper", "UPPER")]
    rows: list[Row] = []
    for label in labels:
        since = rows[-1].end if rows else 0
        if label.place == 0 and label.start >= since:
            alike = by_style[label.style]
            index = bisect_left(alike, label)
            if row := _read_row(sheet, alike[index : index + _MAX_LABELS], since):
                rows.append(row)
    _check_last_options(sheet, rows)
    return rows or list(_unlettered_rows(sheet))


def _label(found: re.Match[str]) -> _Label:
    style = found.lastgroup or ""
    letter = found[style].strip("()[]")
    before = found.string[found.start() - 1 : found.start()]
    style += "-small" if style == "enclosed" and letter.islower() else ""
    return _Label(*found.span(), ord(letter.upper()) - ord("A"), style, before in ("", "\n", "\t"))


def _read_row(sheet: Sheet, labels: list[_Label], since: int) -> Row | None:
    text, first = sheet.text, labels[0]
    if len(labels) < 2:
        return None
    start, limit = first.start, min(len(text), first.start + _REACH)
    opener = re.search(r"[(\[{][ ]?(?:(?P<number>\d{1,3})[.:)]?[ ]?)?\Z", text[max(since, start - 7) : start])
    if opener and not re.search(r"\d\)", opener[0]):
        start -= len(opener[0])
        limit = _closing_bracket(text, labels, limit)
    else:
        opener = None
    stop = min(_first(_BLANK, text, first.end, limit), _first(re.compile(BLOT), text, first.end, limit))
    labels, next_row = _own_labels(text, [label for label in labels if label.end <= stop], first)
    prefix = None if opener else _ROW_NUMBER.search(text, max(since, start - 40), start)
    if prefix and "\n" in prefix[0] and text[max(since, start - 45) : prefix.start()].rstrip(" \t")[-1:] not in "\n":
        prefix = None  # it ends the line above, as a time or a price may
    before = text[max(since, start - 300) : prefix.start() if prefix else start]
    opens_line = not before.strip(f" \t{BLOT}") or before.rstrip(" ")[-1] in "\n\t"
    is_set_off = opens_line or bool(opener) or bool(re.search(r"[.!?:…][\"'”’)]?\s?$", before[-4:]))
    if first.style == "bare" and not (opens_line or (prefix and is_set_off)):
        return None
    if not (is_set_off or prefix or _BLANK.search(re.split(r"[.!?] [A-Z]", before)[-1])):
        return None  # "plan A. Then"

    chosen = _choose_labels(sheet, labels, min(stop, next_row), is_sure=opens_line or bool(prefix and is_set_off))
    if not chosen:
        return None
    typed = [text[a.end : b.start] for a, b in pairwise(chosen)]
    end = limit if opener else _end_of_options(sheet, chosen[-1].end, next_row, typed)
    typed.append(text[chosen[-1].end : end])
    if first.style == "bare" and any(len(option.split()) > 6 or re.search(r"[.?!]\s*$", option) for option in typed):
        return None  # speakers in a dialogue
    # The line below counts too, or an option that could not be joined to the row would be lost without a word.
    _check_letters(sheet, [label for label in labels if chosen[-1].start < label.start <= end + 1], chosen)
    options, answers = _without_ticks(sheet, typed, chosen)
    end = _take_answer(text, end + bool(opener), answers)

    number = int(opener["number"]) if opener and opener["number"] else None
    if prefix and not is_set_off:  # the number may end the question, as in "at 5. A. ..."
        following = _NEXT_NUMBER.search(text, end, end + 20)
        prefix = (
            prefix
            if following and int(following["number"]) == int(prefix["number"]) + 1 == _row_at(following)
            else None
        )
    if prefix:
        start, number = prefix.start(), int(prefix["number"])
        answers += [Answer(start, prefix["filled"].upper() + ".")] if prefix["filled"] else []
    return Row(start, end, options, answers, number, bool(opener))


def _row_at(number: re.Match[str]) -> int | None:
    """The number, if options follow it."""
    return int(number["number"]) if _LABEL.match(number.string[number.end() : number.end() + 9].lstrip()) else None


def _first(pattern: re.Pattern[str], text: str, start: int, limit: int) -> int:
    found = pattern.search(text, start, limit)
    return found.start() if found else limit


def _closing_bracket(text: str, labels: list[_Label], limit: int) -> int:
    depth, are_bracketed = 0, text[labels[0].end - 1] in ")]"
    for bracket in re.compile(r"[()\[\]{}]").finditer(text, labels[0].end, limit):
        if not (are_bracketed and any(label.start <= bracket.start() < label.end for label in labels)):
            depth += 1 if bracket[0] in "([{" else -1
            if depth < 0:
                return bracket.start()
    return labels[0].end


def _own_labels(text: str, labels: list[_Label], first: _Label) -> tuple[list[_Label], int]:
    """The labels up to the next row, and where that starts."""
    for index, label in enumerate(labels):
        if index and label.place == 0:
            is_full = any(earlier.place >= 2 for earlier in labels[:index])
            is_followed = [later.place for later in labels[index + 1 : index + 2]] == [1]
            prefix = _ROW_NUMBER.search(text, max(labels[index - 1].end + 2, label.start - 40), label.start)
            opens_line = text[label.start - 1] == "\n" and text[labels[index - 1].end : label.start].strip()
            if opens_line or (prefix and (prefix["mark"] or is_full)) or (is_full and is_followed):
                return labels[:index], prefix.start() if prefix else label.start
    return labels or [first], len(text)


def _choose_labels(sheet: Sheet, labels: list[_Label], stop: int, *, is_sure: bool) -> list[_Label]:
    """The letters that start options, as against initials in them. Empty if this is no row."""
    text, first = sheet.text, labels[0]
    stop = _first(_ANSWER_IN_LINE, text, first.end, min(stop, first.end + _REACH))
    labels = [label for label in labels if label.end <= stop] or [first]

    def holds_option(start: int, end: int) -> bool:
        option = text[start:end].strip()
        is_filled = option.strip(",;") and not _INITIALS.fullmatch(text[start:end].lstrip()) and "\n\n" not in option
        return bool(is_filled) and len(option) <= MAX_OPTION_CHARACTERS + 2 and option.count("\n") < 3

    def splits(chosen: list[_Label]) -> Iterator[list[_Label]]:
        last = chosen[-1]
        if text[last.end : min(stop, last.end + 4)].strip() and (len(chosen) < 3 or _has_text(text, last)):
            yield chosen
        for label in labels:
            if label.place == len(chosen) and label.start >= last.end and holds_option(last.end, label.start):
                # A letter further down may be an initial in the next question.
                passed = text[last.end : label.start].strip()
                leaves_row = "\n" in passed and (last.is_apart or re.search(r"\n\(?\d+[.)]|[.?!]\n", passed))
                if label.is_apart or len(chosen) < 3 or not leaves_row or passed.split("\n")[-1][0].islower():
                    yield from splits([*chosen, label])

    def merit(chosen: list[_Label]) -> tuple[int, bool, int, int]:
        apart = [label.is_apart for label in chosen[1:]]
        spaced = sum(
            not text[label.start - 1].isalnum() and text[label.end : label.end + 1] != "\n" for label in chosen
        )
        return sum(apart), len(apart) > 1 and all(apart), len(chosen), spaced

    ranked = sorted(islice(splits([first]), 200), key=merit, reverse=True)
    if not ranked or len(ranked[0]) < 3:
        nearby = [b for a, b in pairwise(labels[:3]) if b.start - a.end < 60 and text[a.end : b.start].count("\n") < 3]
        is_listing = not text[first.end : first.end + 2].strip(" ,")  # "(A), (B) or (C)" in the instructions
        if is_sure and nearby and first.style != "bare" and not is_listing and nearby[0] is labels[1]:
            found = {label.place for label in labels}
            if missing := [place for place in (1, 2) if place not in found and max(found) > place]:
                raise sheet.error(first.start, _skipped(missing[0]))
            if 2 in found and 1 in found:
                raise sheet.error(first.start, "An option is empty or out of order. Give three to five, from A on.")
            if 1 in found and (nearby[0].is_apart or len(text[first.end : nearby[0].start].split()) in (1, 2)):
                raise sheet.error(first.start, "There are only two options. Give three to five.")
        return []
    if len(ranked) > 1 and merit(ranked[0]) == merit(ranked[1]):
        raise sheet.error(first.start, f"A letter comes twice, so the options are unclear. {_ONE_A_LINE}")
    if len(ranked[0]) > len(LETTERS):
        raise sheet.error(first.start, "There are over five options. Give three to five.")
    return ranked[0]


def _has_text(text: str, label: _Label) -> bool:
    """Whether a last option follows the letter, perhaps on the next line. In "D. vitamin E." none does."""
    return label.is_apart or not re.match(rf"\n(?:\n|[A-Z][^\n)\]]*?{BLANK})", text[label.end : label.end + 200])


def _skipped(place: int) -> str:
    return f"Option {'ABCDEF'[place]} is missing or empty. Letter the options in order, like A. cat B. dog C. hen."


def _check_letters(sheet: Sheet, later: list[_Label], chosen: list[_Label]) -> None:
    """A letter left in the last option is an initial only where the other options stand apart and it does not."""
    stand_apart = all(label.is_apart for label in chosen[1:])
    for label in later:
        is_followed = sheet.text[label.end : label.end + 2].strip(" ")[:1].isalnum()
        is_initial = stand_apart or not is_followed or label.start <= chosen[-1].end + 1
        if label.place >= len(chosen) and (label.is_apart or not is_initial):
            raise sheet.error(chosen[0].start, _skipped(len(chosen)))


def _end_of_line(text: str, start: int, limit: int) -> int:
    """Where a line ends, or would have ended if the line breaks had not been lost."""
    end = _first(re.compile(r"[\n\0]"), text, start, min(limit, start + _REACH))
    for number in _NEXT_NUMBER.finditer(text, start + 1, min(end + 1, len(text))):
        is_followed = text[number.end() : end].strip() or _row_at(number) is not None
        if (number["mark"] or number["word"]) and is_followed and text[start : number.start()].strip():
            return number.start()
    return end


def _end_of_options(sheet: Sheet, start: int, next_row: int, others: list[str]) -> int:
    text = sheet.text
    start += len(text[start : start + 2]) - len(text[start : start + 2].lstrip())
    end = _end_of_line(text, start, next_row)
    if text[end : end + 1] == "\n" and end < next_row:  # the option may have been wrapped
        wrapped_end = _end_of_line(text, end + 1, next_row)
        rest = text[end + 1 : _first(_ANSWER_IN_LINE, text, end + 1, wrapped_end)].rstrip()
        is_short = len(rest.split()) <= max(len(option.split()) for option in others) + 2
        is_wrapped = rest[:1].isalnum() and rest[-1] not in ".!?:" and sheet.was_wrapped(end)
        if is_wrapped and rest in tuple(LETTERS):
            raise sheet.error(end + 1, 'This may be the key or the end of an option. Write "Answer:" before a key.')
        goes_on = is_wrapped or rest[:1].islower() or _TICKED.fullmatch(rest.strip())
        if goes_on and is_short and not (_LABEL.match(rest) or _BLANK.search(rest) or _ANSWER.match(rest)):
            end = wrapped_end
    end = _first(_ANSWER_IN_LINE, text, start + 1, end)
    if (letter := _LONE_LETTER.search(text, start, end)) and letter.end() == end:
        end = letter.start()
    end = start + len(text[start:end].rstrip())
    words = list(re.finditer(r"\S+", text[start:end]))
    longest = max(len(option.split()) for option in others)
    runs_on = re.search(r"[.!?][\"”]?$", text[start:end]) and not re.search(r"[.!?]", "".join(others))
    has_gap = _BLANK.search(text, start, end) or re.search(r"\(\d{1,3}\)|\[\d{1,3}\]", text[start:end])
    if not has_gap and len(words) <= longest + (1 if runs_on else 5):
        return end
    # Text follows on the same line. Only a wide space, or a capital after options that have none, shows where.
    tab = text.find("\t", start, end)
    if tab > 0 and not _BLANK.search(text, start, tab) and len(text[start:tab].split()) <= longest + 2:
        return tab
    capitals = [n for n, word in enumerate(words) if n and re.match(rf"[\"“]?[A-Z]|{BLANK}|[(\[]\d", word[0])]
    if capitals and capitals[0] <= longest and (longest == 1 or "".join(others).islower()):
        return start + words[capitals[0] - 1].end()
    if not has_gap and not capitals:
        return end
    raise sheet.error(start, "It is unclear where this option ends. Start a new line after it.")


def _without_ticks(sheet: Sheet, typed: list[str], labels: list[_Label]) -> tuple[tuple[str, ...], list[Answer]]:
    options = [" ".join(option.split()) for option in typed]
    for separator in ",;/|":
        if all(option.endswith(separator) and option != separator for option in options[:-1]):
            options = [option.removesuffix(separator).rstrip() or option for option in options]
    ticked = [
        place
        for place, (option, label) in enumerate(zip(options, labels, strict=True))
        if _TICKED.search(option) or re.match(_TICK, sheet.text[label.start : label.end])
    ]
    # Only where each option has a line is a tick at the start of one sure to be for the option after it.
    if not all(label.is_apart for label in labels[1:]):
        ticked = [n - (n > 0 and " " in sheet.text[labels[n].start : labels[n].end]) for n in ticked]
    if 1 < len(ticked) < len(options):  # a star before every letter is a bullet
        raise sheet.error(labels[0].start, "Two options are marked as right. Keep one mark.")
    answers = [Answer(labels[place].start, f"{LETTERS[place]}.") for place in ticked if len(ticked) == 1]
    return tuple(_TICKED.sub("", option) for option in options), answers


def _take_answer(text: str, end: int, answers: list[Answer]) -> int:
    """Add any answer that follows a row, and return where it and its explanation end."""
    if letter := _LONE_LETTER.match(text, end):
        answers.append(Answer(letter.start(letter.lastindex or 0), f"{letter[1] or letter[2]}."))
        end = letter.end()
    while found := _ANSWER.match(text, end) or _NOTE.match(text, end):
        end = _end_of_line(text, found.end(), len(text))
        if found.re is _NOTE:
            while text[end : end + 1] == "\n" and text[end + 1 : end + 2].islower():
                end = _end_of_line(text, end + 1, len(text))
            continue
        end = _first(_ANSWER_IN_LINE, text, found.end() + 1, end) if end > found.end() else end
        typed = text[found.end() : end]
        if found["open"] and (closer := re.search(r"(?<!\([A-Ea-e])[)\]]", typed)):
            typed, end = typed[: closer.start()], found.end() + closer.end()
        elif short := re.match(r"\(?[A-Ea-e][.)]?(?=[ \t](?:[\"“]?[A-Z]|_))", typed) if _BLANK.search(typed) else None:
            typed, end = short[0], found.end() + short.end()
        if typed.strip("_.… \t()"):  # otherwise it is room for the student's answer
            answers.append(Answer(found.start() + len(found[0]) - len(found[0].lstrip()), typed))
    return end


def _check_last_options(sheet: Sheet, rows: list[Row]) -> None:
    """A row of unusual length may have lost the dot after a letter, or have taken an initial for a letter."""
    counts = [len(row.options) for row in rows]
    most, usual = max(counts, default=0), mode(counts or [0])
    for row, count in zip(rows, counts, strict=True):
        is_short = count < most or (len(rows) == 1 and count < len(LETTERS))
        if is_short and re.search(rf"\s{LETTERS[count]}[,:;]?\s\w", row.options[-1]):
            raise sheet.error(row.start, _skipped(count))
        are_names = all(option.istitle() for option in row.options) and " " in row.options[0]
        if count > usual and are_names and re.search(rf"\w {LETTERS[count - 1]}\. ", sheet.text[row.start : row.end]):
            raise sheet.error(row.start, f"{LETTERS[count - 1]}. may be an initial or an option. {_ONE_A_LINE}")


def _unlettered_rows(sheet: Sheet) -> Iterator[Row]:
    """Options in the text itself: `(cat / dog / hen)`, or with commas after a blank."""
    for found in _UNLETTERED.finditer(sheet.text):
        follows_blank = re.search(rf"{BLANK}\s?$", sheet.text[max(0, found.start() - 6) : found.start()])
        typed = re.split("[/|]" if re.search("[/|]", found[1]) or not follows_blank else "[,;]", found[1])
        if 3 <= len(typed) <= len(LETTERS) and all(map(str.strip, typed)) and re.search(r"[^\W\d]", found[1]):
            labels = [_Label(found.start(), found.start(), place, "", False) for place in range(len(typed))]
            options, answers = _without_ticks(sheet, typed, labels)
            yield Row(found.start(), _take_answer(sheet.text, found.end(), answers), options, answers, None, True)
