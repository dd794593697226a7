"""Drawing screens in a terminal, where a button is a key to type."""

from itertools import count

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from clozebot.bot.classroom.excerpts import paginate
from clozebot.bot.conversation.screens import Block, Button, Kind, Screen, Style

_MAX_WIDTH = 100
_BETWEEN = "   "
_STYLES = {Style.PLAIN: "", Style.STRONG: "bold", Style.CURRENT: "bold reverse", Style.FILLED: "underline"}
_KINDS = {Kind.HEADING: "bold cyan", Kind.QUOTE: "italic", Kind.NOTE: "dim", Kind.RIGHT: "green", Kind.WRONG: "red"}


def keys_for(screen: Screen) -> dict[str, Button]:
    """What to type for each button: an option's letter, or else a number."""
    numbers = count(1)
    return {(b.label.lower() if len(b.label) == 1 else str(next(numbers))): b for b in screen.buttons}


def draw(console: Console, screen: Screen, *, with_buttons: bool = True) -> None:
    width = min(console.width, _MAX_WIDTH)
    for block in screen.blocks:
        console.print()
        console.print(Padding.indent(_text(block), 4 if block.kind is Kind.QUOTE else 0), width=width)
    if with_buttons and screen.buttons:
        console.print()
        console.print(Text(_hints(screen, width), "cyan"), width=width)


def _text(block: Block) -> Text:
    spans = ((f">>{text}<<" if style is Style.CURRENT else text, _STYLES[style]) for text, style in block.spans)
    return Text.assemble(*spans, style=_KINDS.get(block.kind, ""))


def _hints(screen: Screen, width: int) -> str:
    """No line ends inside a label."""
    keys = keys_for(screen)
    letters = "/".join(key for key in keys if key.isalpha())
    others = [f"[{key}{' or Enter' * b.is_primary}] {b.label}" for key, b in keys.items() if not key.isalpha()]
    lines = paginate([f"[{letters}] Answer"] * bool(letters) + others, lambda hint: len(hint) + len(_BETWEEN), width)
    return "\n".join(map(_BETWEEN.join, lines))
