"""Reads the prose of a Markdown file."""

import html
import re
from functools import reduce
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from clozebot.tools.errors import InputError
from clozebot.tools.formats.cleaning import plain_lines, split_lines
from clozebot.tools.formats.documents import Document
from clozebot.tools.formats.limits import MAX_WORDS, SHORTEN, check_characters
from clozebot.tools.formats.line_joining import ends_sentence, find_spellings, join_lines

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+) *\r?\n(?=[\w-]+ ?[:=]).*?\n(?:\1|\.\.\.) *\r?$", re.DOTALL | re.MULTILINE
)
_ODD_SPACE_AFTER_MARK = re.compile(r"(?<=[#>*+.)-])[^\S\n\t ]")
_FOOTNOTE_MARK = re.compile(r"\[\^\w{1,30}\]:?")
_HTML_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|pre)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL)
_LINE_MARKUP = re.compile(r"^(?=.*\|)[-|: ]+$|^ {0,8}(?:#{1,6} |[-+] (?:\[ \] )?|\|[| ]*)|(?<!\\)\| *$|\\$")
_EMPHASIS = re.compile(r"(?<![\w*\\])([*_`])(?![A-Ea-e][.)])([^\W\d_][^*_`\t]{0,300})(?<![ (])\1(?![\w*])")
_LINK = re.compile(r"(!?)\[([^\[\]]{0,300})\]\((?:https?:|[\w./-]{1,200}\.\w{2,4}\b)[^()]{0,500}?\)")


def read_markdown(source: str) -> Document:
    """Drop markup, code blocks, images and front matter. A heading before any text is the title."""
    check_characters(len(source))
    source = _ODD_SPACE_AFTER_MARK.sub(" ", plain_lines(source))  # or the parser would leave the mark in the text
    if source.count("\n") > MAX_WORDS:  # the parser would take seconds over that many list entries or table rows
        raise InputError(f"The passage is too long: over {MAX_WORDS:,} lines. {SHORTEN}")
    source = _FRONT_MATTER.sub("", source.replace("\0", ""))  # the parser would make a NUL visible
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)
    # A file without blank lines is one paragraph to Markdown, so there the line breaks have to tell.
    marks_paragraphs = sum(token.type == "paragraph_open" for token in tokens) > 1
    spellings = find_spellings(source)
    title = ""
    blocks: list[str] = []
    for index, token in enumerate(tokens):
        text = _block_text(token, spellings, unwrap=marks_paragraphs).strip()
        if text and not blocks and not title and index and tokens[index - 1].type == "heading_open":
            title = text
        elif text:
            blocks.append(text)
    return Document("\n\n".join(blocks), title)


def read_markdown_lines(source: str) -> Document:
    """Drop the markup of a test line by line. The parser would take `__1__` for bold, and lose a list's numbers."""
    check_characters(len(source))
    for unseen in (_FRONT_MATTER, re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)):
        source = unseen.sub(lambda match: "\n" * match[0].count("\n"), source)
    lines = split_lines(re.sub(r"<u>([ \d]{1,30})</u>", r"__\1__", source))
    # Stars on line after line are bullets. A key's star is on one option only.
    has_star_bullets = any(a.lstrip()[:2] == b.lstrip()[:2] == "* " for a, b in pairwise(lines))

    def plain(line: str) -> str:
        line = re.sub(r"^ *\* ", "", line) if has_star_bullets else line
        line = _LINK.sub(lambda link: "" if link[1] else link[2], _LINE_MARKUP.sub("", line))
        line = re.sub(r"</?[a-z]{1,6} ?/?>", " ", _EMPHASIS.sub(r"\2", line)).replace(" | ", "\t")
        return html.unescape(re.sub(r"\\([^\w\s])", r"\1", line)).replace("\n", " ")

    return Document("\n".join(map(plain, lines)), has_own_lines=True)


def _block_text(token: Token, spellings: set[str], *, unwrap: bool) -> str:
    if token.type == "html_block":
        return html.unescape(_HTML_MARKUP.sub("", token.content))
    if token.type == "code_block":
        # Markdown takes an indented paragraph for code, and losing it would go unnoticed.
        text = token.content.strip()
        return text if text.lstrip("\"'“‘")[:1].isupper() and ends_sentence(text) else ""
    lines = [""]
    for child in token.children or ():
        if child.type in ("text", "code_inline"):
            lines[-1] += _FOOTNOTE_MARK.sub("", child.content)
        elif child.type == "softbreak" and unwrap:
            lines.append("")
        elif child.type in ("softbreak", "hardbreak") or child.content.lower().startswith("<br"):
            lines[-1] += "\n"
    return reduce(lambda line, following: join_lines(line, following, spellings), lines)
