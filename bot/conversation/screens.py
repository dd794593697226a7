"""What the bot shows, in terms that belong to no platform. All text in a screen is literal, never markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from clozebot.bot.classroom.excerpts import paginate

MAX_CHARACTERS = 2_900
"""No screen's text is longer. Every platform can show this much in one message, even with every character escaped."""
_ROW_BUTTONS = 5


class Style(Enum):
    PLAIN = auto()
    STRONG = auto()
    CURRENT = auto()
    """The gap that is being asked."""
    FILLED = auto()
    """A key, standing in its gap."""


class Text(NamedTuple):
    text: str
    style: Style = Style.PLAIN


class Kind(Enum):
    BODY = auto()
    HEADING = auto()
    QUOTE = auto()
    NOTE = auto()
    RIGHT = auto()
    WRONG = auto()


class Block(NamedTuple):
    """A paragraph. It may hold line breaks."""

    kind: Kind
    spans: Sequence[Text]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def block(*parts: str | Text, kind: Kind = Kind.BODY) -> Block:
    return Block(kind, [Text(part) if isinstance(part, str) else part for part in parts])


def as_lines(blocks: Iterable[Block]) -> Block:
    """One paragraph, with a line for each."""
    return Block(Kind.BODY, [span for line in blocks for span in (Text("\n"), *line.spans)][1:])


def heading(text: str) -> Block:
    return block(text, kind=Kind.HEADING)


def note(text: str) -> Block:
    return block(text, kind=Kind.NOTE)


def strong(text: str) -> Text:
    return Text(text, Style.STRONG)


class Button(NamedTuple):
    """`action` comes back in a `Press`. It holds ids and numbers only, and grants nothing."""

    label: str
    action: str
    is_primary: bool = False


def button(label: str, verb: str, *arguments: str | int, primary: bool = False) -> Button:
    return Button(label, ":".join(map(str, (verb, *arguments))), primary)


MENU = button("Menu", "help")


class FieldKind(Enum):
    LINE = auto()
    PARAGRAPHS = auto()
    FILE = auto()


class Field(NamedTuple):
    """Every field may be left empty."""

    name: str
    label: str
    kind: FieldKind
    value: str = ""
    is_extra: bool = False
    """A front that asks for fields one by one passes over it."""


class Form(NamedTuple):
    """`action` comes back in a `Submit`."""

    title: str
    action: str
    fields: Sequence[Field]


class File(NamedTuple):
    name: str
    """Plain letters, digits, hyphens and a suffix."""
    content: bytes


@dataclass(frozen=True)
class Screen:
    blocks: Sequence[Block]
    rows: Sequence[Sequence[Button]] = ()
    """Up to five rows of up to five buttons."""
    form: Form | None = None
    is_progress: bool = False
    """The next screen follows by itself, so this one may be drawn in passing or lost."""
    is_refusal: bool = False
    """Nothing changed, so the screen before this one stays in use."""
    is_setback: bool = False
    """A job failed or was cancelled, and this offers it again."""
    files: Sequence[File] = ()
    """For the member alone. They outlast the screen."""

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)

    @property
    def buttons(self) -> list[Button]:
        return [button for row in self.rows for button in row]


def asking_for(form: Form, words: str, *, reopen: str = "") -> Screen:
    """The words and the button show only where the form could not be opened at once."""
    return Screen([block(words)], [[Button("Open the form", reopen or form.action, is_primary=True)]], form)


def in_rows(buttons: Sequence[Button]) -> list[list[Button]]:
    return paginate(buttons, lambda _: 1, _ROW_BUTTONS)


def cut(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1].rstrip() + "…"


def with_opening(screen: Screen, opening: Block) -> Screen:
    """The screen under some words, which are cut to the room that it leaves."""
    room = MAX_CHARACTERS - len(screen.text) - len("\n\n…")
    if not opening.text or room <= 0:
        return screen
    words = opening.text if len(opening.text) <= room else opening.text[:room] + "…"
    return replace(screen, blocks=[block(words, kind=opening.kind), *screen.blocks])


def size_of(blocks: Sequence[Block]) -> int:
    return sum(len(block.text) + 2 for block in blocks)


def page_of(sections: Sequence[Sequence[Block]], page: int, characters: int) -> tuple[list[Block], int, int]:
    """As `page_among`, for pages of whole sections."""
    shown, page, pages = page_among(sections, page, characters, size_of)
    return [block for section in shown for block in section], page, pages


def page_among[T](
    things: Iterable[T], page: int, room: int, size: Callable[[T], int] = lambda _: 1
) -> tuple[list[T], int, int]:
    """A page's things, its number, which is the last if `page` is past it, and how many pages there are."""
    pages = paginate(things, size, room)
    page = min(page, len(pages) - 1)
    return pages[page], page, len(pages)


def page_buttons(page: int, pages: int, verb: str, *arguments: str | int) -> list[Button]:
    """Buttons to the pages on either side. Pages count from 0, and the page is the action's last argument."""
    sides = (("Previous page", page - 1), ("Next page", page + 1))
    return [button(label, verb, *arguments, other) for label, other in sides if 0 <= other < pages]
