"""Reads the key of a typed test, and works out which option each answer names."""

import re
from typing import NamedTuple

from clozebot.tools.cloze import LETTERS
from clozebot.tools.formats.typed_gaps import BLANK
from clozebot.tools.formats.typed_sheet import BLOT, Sheet

HEADING = (
    r"(?:(?!answer[ ]K|the[ ][A-Z]|(?:right|correct)[ ][AK])"  # an option, and then a heading
    r"(?i:(?:the[ ])?(?:(?:correct|right|suggested|teacher['’]s)[ ])?"
    r"(?:answers?(?:[ ]keys?|[ ]sheet)?|keys?|mark[ ]scheme|ans\b\.?|solutions?)|correct(?=[ ]?:))(?![A-Za-z'’])"
    r"|(?:参考)?答案|正解|解答)"
)
NOTE = r"(?:(?:Clue|Explanation|Reason|Rationale|Feedback|Note)[ ]?:|\[?解析)"

_HEADING = re.compile(
    rf"(?<![^\s\0])(?:[-=*#(\[]{{1,20}}[ ]?)?(?P<word>{HEADING})"
    r"(?:[ ](?:to|for)[ ][^\n:]{1,40}(?=[:\n])|[ ]\([^\n()]{4,40}\))?(?:[ ]?[-=*)\]]{1,20})?(?P<colon>[ ]?:)?\s?\s?"
)
_RANGE = (
    r"(?P<first>\d{1,3})[ ]?[-–—~]{1,2}[ ]?(?P<last>\d{1,3})[.:)]?\s?(?P<run>[A-Fa-f](?:[ \t,]{0,2}[A-Fa-f]){1,99})\b"
)
_NUMBER = r"(?:(?:Question|Q)[ ]?)?[(\[]?(?P<number>\d{1,3})(?P<mark>[ ]?[.):\]、=–-](?!\d))?"
_ENTRY = re.compile(rf"(?<![\d(\[])(?:{_RANGE}|{_NUMBER}\s?)")
_LETTER = re.compile(r"[(\[]?([A-Ha-h])(?:[.)\]:、]+|(?![^\s,;/\d])|$)[\s,;:–—-]*")
_LETTERS_ONLY = re.compile(r"[A-F](?:[\s,;/-]{0,2}[A-F])+\.?|[a-f](?:[\s,;/-]{1,2}[a-f])+\.?")
_PAIR = r"\(?\d{1,3}[.):-][ \t]?[A-Ea-e]"
_WITHOUT_HEADING = re.compile(
    rf"^(?:(?:\(?\d{{1,3}}[.):-]?[ \t]?[A-Ea-e](?:[ \t,;]{{1,2}}|$|(?=\d))){{1,500}}+"
    rf"|[A-E](?:[ ,]{{0,2}}[A-E]){{1,500}}+)$"
    rf"|(?<!\S)(?:{_PAIR}[ \t,;]{{1,2}}{_PAIR}(?![^\s,;])"
    rf"|\d{{1,3}}[ ]?[-–—~]{{1,2}}[ ]?\d{{1,3}}[.:]?[ \t]?[A-E]{{2,}}+\b"
    r"|(?<=[a-z][ ])[A-E]{3,500}+\s*+\Z)",
    re.MULTILINE,
)
_OPTIONS = re.compile(r"(?<![A-Z\d])[Aa][.)\]、 \t].{1,250}?[Bb][.)\]、 \t].{1,250}?[Cc][.)\]、 \t]", re.DOTALL)
_ROW = re.compile(r"\W{0,2}[Aa](?=\W)(?:(?!\s\(?\d{1,3}[.)]).){1,200}?(?<![A-Z\d])(?<!\d\W)[Bb][.)\]]", re.DOTALL)
_LABEL_BEFORE = re.compile(r"(?<!\w)[A-Ea-e][.)\]]\s?\Z")
_QUESTION = re.compile(BLANK)
_NOTE = re.compile(NOTE)
_NEXT_OPTION = re.compile(r"\n\n?\W{0,2}[Bb][.)\]]")
_LONGEST_NOTE = 1000
_MAX_NUMBERS = 3000  # in one key, those in its clues included


class Answer(NamedTuple):
    position: int
    typed: str
    """A letter, a word, or both."""
    number: int | None = None


class Key(NamedTuple):
    start: int
    end: int
    answers: list[Answer]


def take_keys(sheet: Sheet) -> list[Key]:
    """Blot out each list of answers. This comes first, since `1. A. cat 2. B. dog` looks like options."""
    options = _OPTIONS.search(sheet.text)
    keys: list[Key] = []
    for heading in _HEADING.finditer(sheet.text):
        if heading.start() >= (keys[-1].end if keys else 0):
            follows_options = options is not None and options.start() < heading.start()
            if _heads_key(heading, follows_options=follows_options):
                _check_whole_heading(sheet, heading)
                end = _end_of_key(sheet.text, heading.end())
                keys.append(Key(heading.start(), end, _read_answers(sheet, heading.end(), end)))
    sheet.blot((key.start, key.end) for key in keys)
    end = 0
    for found in _WITHOUT_HEADING.finditer(sheet.text, options.end() if options else len(sheet.text)):
        if found.start() >= end:
            end = _end_of_key(sheet.text, found.start())
            keys.append(Key(found.start(), end, _read_answers(sheet, found.start(), end)))
    sheet.blot((key.start, key.end) for key in keys)
    return sorted(keys)


def find_option(sheet: Sheet, answer: Answer, options: tuple[str, ...], *, in_words: bool | None) -> int:
    """The place of the option that an answer names. `in_words` is what the test's other answers are given in."""
    typed = re.sub(r"\s?\[[^\[\]]{4,40}\]\s*$", "", " ".join(answer.typed.split())).rstrip(",; ")
    letter = _LETTER.match(typed)
    by_word = _places(typed, options) or _places(re.split(r" [(–—-]", typed)[0], options)
    if letter and (not by_word or (letter.end() == len(typed) and not in_words)):
        place = ord(letter[1].upper()) - ord("A")
        if place >= len(options):
            raise sheet.error(
                answer.position,
                f"The key is {letter[1]}, but the options end at {LETTERS[len(options) - 1]}. Correct it.",
            )
        rest = typed[letter.end() :]
        named = _places(rest, options) or ([] if in_words is False or typed not in options else by_word)
        if named and place not in named and not rest:
            raise sheet.error(answer.position, f'"{typed}" may be a letter or a word. Give both, like B. cat.')
        if named and place not in named:
            raise sheet.error(
                answer.position, "The key's letter and word name different options. Give both, like B. cat."
            )
        if not named and re.fullmatch(r"(?:or|and|/|&)? ?[A-Ea-e]\W?", rest):
            raise sheet.error(answer.position, "The key names two options. Keep one.")
        is_word = rest[:1].isalnum() and len(rest.split()) < 4 and not re.search("[–—-]", letter[0])  # not a reason
        if not named and is_word and _bare(options[place]) not in _bare(rest):
            raise sheet.error(answer.position, f"The key's word is not option {LETTERS[place]}. Correct one of them.")
        return place
    if len(by_word) != 1:
        cause = "fits two options" if by_word else "is none of the options"
        raise sheet.error(answer.position, f"The key {cause}. Give the option's letter.")
    return by_word[0]


def are_words(answers: list[tuple[Answer, tuple[str, ...]]]) -> bool | None:
    """Whether the answers, given with their options, are words or letters, for "a" is both. None if unclear."""
    kinds = set()
    for answer, options in answers:
        typed = " ".join(answer.typed.split()).strip(" .,;")
        is_option, letter = bool(_places(typed, options)), _LETTER.match(typed)
        if not (is_option and letter and letter.end() == len(typed)):
            kinds.add(is_option or not letter)
    return kinds.pop() if len(kinds) == 1 else None


def _places(typed: str, options: tuple[str, ...]) -> list[int]:
    exact = [place for place, option in enumerate(options) if option == typed]
    return exact or [place for place, option in enumerate(options) if _bare(typed) and _bare(option) == _bare(typed)]


def _bare(text: str) -> str:
    return text.replace("’", "'").strip(" .,;()[]\"'“”‘").casefold()


def _heads_key(heading: re.Match[str], *, follows_options: bool) -> bool:
    """Tell a key's heading from the word "answer" in a sentence or an option, and from the answer to one question."""
    text, start = heading.string, heading.end()
    opens_line = text[heading.start() - 1 : heading.start()] in ("", "\n")
    is_capital = not heading["word"][0].islower()
    if not (heading["colon"] or is_capital or opens_line):
        return False
    names_list = not re.fullmatch(r"(?i)(?:.* )?(?:answer|ans\.?|correct|solution)", heading["word"])
    may_be_option = _LABEL_BEFORE.search(text, max(0, heading.start() - 4), heading.start())
    if may_be_option and not heading["colon"] and not (opens_line and is_capital and names_list):
        return False
    line = text[start : _line_end(text, start, 1500)]
    entry = _ENTRY.match(text, start)
    if entry and (_ROW.match(text, entry.end()) or _QUESTION.search(line[:80])):
        return False
    if entry and (entry["run"] or _LETTER.match(text, entry.end())):
        return bool(entry["run"] or entry["mark"] or text[entry.end()].isupper())
    stands_alone = opens_line and "\n" in heading[0] and (is_capital or text[heading.start() - 2] == "\n")
    if not follows_options:
        return False
    if entry and (entry["mark"] or entry[0].endswith("\t")):
        has_second = re.search(r"\s\(?\d{1,3}[.)]", text[entry.end() : entry.end() + 60])
        is_list = names_list or (has_second and not _QUESTION.search(text, start, start + 400))
        return bool(is_list and (heading["colon"] or is_capital or stands_alone) and entry.end() < start + len(line))
    if not (stands_alone or (heading["colon"] and (is_capital or opens_line))):
        return False
    has_words = (_is_plural(heading) and re.search(r"\S[,;] ?\S", line)) or (
        stands_alone and not _QUESTION.search(text, start, start + 2000)
    )
    return bool(_LETTERS_ONLY.fullmatch(line) or (names_list and has_words))


def _check_whole_heading(sheet: Sheet, heading: re.Match[str]) -> None:
    """In "D. Answer Key: 1. B" the heading may be "Key" alone."""
    before = sheet.text[max(0, heading.start() - 4) : heading.start()]
    if " " in heading["word"] and _LABEL_BEFORE.search(before) and not before.endswith("\n"):
        raise sheet.error(heading.start(), "This may be an option or the key's heading. Start the key on a new line.")


def _is_plural(heading: re.Match[str]) -> bool:
    """ "Key: B, since..." is about one question, and "Key: cat, dog" about all."""
    return heading["word"][-1] in "sS" or not _LETTER.match(heading.string, heading.end())


def _line_end(text: str, start: int, reach: int | None = None) -> int:
    limit = len(text) if reach is None else min(len(text), start + reach)
    end = text.find("\n", start, limit)
    return limit if end < 0 else end


def _end_of_key(text: str, start: int) -> int:
    """A key runs to the first blank line that no answer follows, or up to the next question."""
    end, in_note = _line_end(text, start), False
    while end + 1 < len(text):
        is_apart = text[end + 1] == "\n"
        begin = end + 1 + is_apart
        line = text[begin : _line_end(text, begin)]
        entry = _ENTRY.match(line)
        is_lettered = entry is not None and bool(entry["run"] or _LETTER.match(line, entry.end()))
        in_note = bool(_NOTE.match(line)) or (in_note and not is_apart and not is_lettered)
        goes_on = not is_apart or is_lettered or (entry and entry["mark"]) or re.fullmatch(r"[A-E ,\t]+", line)
        is_row = entry and (_ROW.match(line, entry.end()) or _NEXT_OPTION.match(text, begin + len(line)))
        if not in_note and (not goes_on or is_row or BLOT in line or _QUESTION.search(line)):
            break
        end = begin + len(line)
    return end


def _read_answers(sheet: Sheet, start: int, end: int) -> list[Answer]:
    text = sheet.text
    if not _ENTRY.match(text, start, end):
        body = text[start:end].strip()
        are_letters = _LETTERS_ONLY.fullmatch(body)
        return [Answer(start, typed) for typed in re.findall(r"[A-Fa-f]" if are_letters else r"[^,;\n\t]+", body)]
    entries: list[re.Match[str]] = []
    for count, entry in enumerate(_ENTRY.finditer(text, start, end)):
        if count > _MAX_NUMBERS:
            raise sheet.error(start, "The key is too long. Split the test into shorter ones.")
        if not entries or _starts_answer(entry, entries[-1]):
            entries.append(entry)
    answers = []
    for entry, stop in zip(entries, [*(later.start() for later in entries[1:]), end], strict=True):
        if entry["run"]:
            letters = re.findall("[A-Fa-f]", entry["run"])
            numbers = range(int(entry["first"]), int(entry["last"]) + 1)
            if len(letters) != len(numbers):
                cause = f"There are {len(letters)} letters for {len(numbers)} numbers. Give one letter for each."
                raise sheet.error(entry.start(), cause)
            answers += [Answer(entry.start(), *pair) for pair in zip(letters, numbers, strict=True)]
        else:
            typed = _NOTE.split(text[entry.end() : stop])[0]
            answers.append(Answer(entry.start(), typed, int(entry["number"])))
    return answers


def _starts_answer(entry: re.Match[str], last: re.Match[str]) -> bool:
    """Tell an answer's number from a number in the answer before it, or in its clue."""
    text = entry.string
    between = text[max(last.end(), entry.start() - _LONGEST_NOTE) : entry.start()]
    if not between.strip() and not last["run"]:
        return False
    if entry["run"]:
        return True
    is_next = int(entry["number"]) == int(last["number"] or last["last"]) + 1
    is_alike = entry["mark"] == last["mark"] or bool(last["run"])
    is_lettered = bool(_LETTER.match(text, entry.end()))
    if _NOTE.search(between):
        return is_alike and (is_lettered or (is_next and between.endswith("\n")))
    if not entry["mark"] and not is_alike:
        return is_lettered and is_next and text[entry.end()].isupper()
    return is_lettered or is_next or bool(entry["mark"] and between[-1:] in "\n\t")
