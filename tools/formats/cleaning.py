"""Mends the characters and spacing of a text. Wording, quotes and dashes stay as typed."""

import re
import unicodedata
from bisect import bisect_left

SOFT_HYPHEN = "\xad"

_TERMINAL_ESCAPE = re.compile(
    r"(?:\x1b\[|\x9b(?=\d))[0-?]*[ -/]*[@-~]"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # window titles and links
    r"|\x1b[()][0-~]"  # character sets
)
_LINE_END = re.compile(r"\r{1,2}\n|[\r\v\x85\u2028]")
# Some converters keep only the low byte of U+2019.
_CUT_APOSTROPHE = re.compile(r"(?<=\w)\x19(?=(?:s|t|d|m|ll|re|ve)\b)")
_EMOJI = r"[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]"
_NOT_PLAIN = re.compile(rf"(?!(?<={_EMOJI})\u200d{_EMOJI})[^\n -~]")  # the joiner inside an emoji is part of it
_REPLACEMENTS = {"\f": "\n", "\u2029": "\n\n", "\u2010": "-", "\u2011": "-", "\ufffc": "", "\uf0b7": "•"}

_GLUED_SENTENCES = re.compile(
    r"""(?:(?<=[^\W_]{2})\.|(?<=[)\]”’"]|%)\.|(?<=\bI)\.(?=\W|[A-Z][a-z])|(?<=\w)[?!]{1,3})"""
    r"""(?P<closers>[”’)]{0,3})(?P<straight>["']?)"""
    r"""(?=["'“‘]?(?:[A-Z][a-z]|[AI](?![\w.-])))(?!(?:Com|Org|Net|Edu|Gov|Txt|Pdf|Docx?)\b)"""
)
_WORD_WITH_STOP = re.compile(r"(?<!\S)[^\s.?!]*+[.?!]\S+")
_ADDRESS = re.compile(r"[@\\]|://|www\.|\.(?:com|org|net|edu|gov|txt|pdf|docx?)\b")
_STRAIGHT_QUOTES = {'"': re.compile('"'), "'": re.compile(r"(?<!\w)'|'(?!\w)(?<!s')")}


def clean_characters(text: str) -> str:
    """Return visible, composed characters in trimmed lines. A soft hyphen survives only where it ends a line."""
    import ftfy

    text = re.sub("\n{3,}", "\n\n", plain_lines(text))  # ftfy takes its time over each line
    # First, since the bytes of text that was once decoded wrongly look like odd spaces and controls.
    text = ftfy.fix_text(
        _CUT_APOSTROPHE.sub("’", text), uncurl_quotes=False, unescape_html=False, fix_line_breaks=False
    )
    text = _NOT_PLAIN.sub(lambda match: _visible(match[0]), text)
    text = re.sub(rf"(?<![^\W\d_]){SOFT_HYPHEN}|{SOFT_HYPHEN}(?! *\n\s*[^\W\d_])", "", text)
    return "\n".join(" ".join(line.split()) for line in unicodedata.normalize("NFC", text).split("\n"))


def plain_lines(text: str) -> str:
    """With one kind of line end, and no terminal escapes."""
    return _LINE_END.sub("\n", _TERMINAL_ESCAPE.sub("", text))


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them. splitlines() also splits at characters that JSON strings may hold."""
    return re.split(r"\r{0,2}\n|\r", text)


def clean_line(text: str) -> str:
    """Clean a title, an id or a file name, which must fit on one line."""
    return _without_gap_marks(" ".join(clean_characters(text).replace(SOFT_HYPHEN, "").split()))


def mend_paragraph(paragraph: str) -> str:
    """Put back missing spaces between sentences, and replace what would be taken for a gap."""
    quotes = {mark: [m.start() for m in pattern.finditer(paragraph)] for mark, pattern in _STRAIGHT_QUOTES.items()}

    def mend_word(word: re.Match[str]) -> str:
        def add_space(stop: re.Match[str]) -> str:
            if mark := stop["straight"]:
                # A straight quote opens if those before it are paired and one is left to close it.
                before = bisect_left(quotes[mark], word.start() + stop.start("straight"))
                if before % 2 == 0 and before + 1 < len(quotes[mark]):
                    return f"{stop[0][:-1]} {mark}"
            return f"{stop[0]} "

        return word[0] if _ADDRESS.search(word[0]) else _GLUED_SENTENCES.sub(add_space, word[0])

    return _without_gap_marks(_WORD_WITH_STOP.sub(mend_word, paragraph))


def _without_gap_marks(text: str) -> str:
    return re.sub("_{3,}", "——", text)


def _visible(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    category = unicodedata.category(character)
    if character == "\t" or category == "Zs":
        return " "
    is_invisible = category in ("Cc", "Cf", "Cs") or character in "\ufffe\uffff"
    return "" if is_invisible and character != SOFT_HYPHEN else character
