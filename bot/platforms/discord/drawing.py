"""Screens as Discord embeds, buttons and modals. Text goes in embeds, which neither ping nor preview links."""

import io
import re
from typing import TypedDict

import discord
from discord import ui

from clozebot.bot.classroom.excerpts import paginate
from clozebot.bot.conversation.screens import Block, FieldKind, Form, Kind, Screen, Style

_DESCRIPTION_CHARACTERS = 4_096
_INPUT_CHARACTERS = 4_000
# discord.utils.escape_markdown leaves mentions, links and numbered lists alive.
_MARKUP = re.compile(r"[\\*_~`|>#\-\[\]<@:]|(?<=\d)\.(?=\s)")
_RUN = re.compile(r".{1,400}(?:\s|$)|.{1,400}", re.DOTALL)
_STYLES = {Style.PLAIN: "{}", Style.STRONG: "**{}**", Style.CURRENT: "👉 **{}**", Style.FILLED: "__{}__"}
_FRAMES = {
    Kind.HEADING: "**{}**",
    Kind.QUOTE: "> {}",
    Kind.NOTE: "*{}*",
    Kind.RIGHT: "✅ **{}**",
    Kind.WRONG: "❌ **{}**",
}
_COLOURS = {Kind.RIGHT: discord.Colour.green(), Kind.WRONG: discord.Colour.red()}


class Drawn(TypedDict):
    embeds: list[discord.Embed]
    view: ui.View


def draw(screen: Screen) -> Drawn:
    pieces = [piece for block in screen.blocks for piece in _markdown(block)]
    colour = _COLOURS.get(screen.blocks[0].kind, discord.Colour.blurple())
    texts = ("".join(page).strip() for page in paginate(pieces, len, _DESCRIPTION_CHARACTERS))
    view = ui.View(timeout=None)
    for number, row in enumerate(filter(None, screen.rows)):
        for button in row:
            style = discord.ButtonStyle.primary if button.is_primary else discord.ButtonStyle.secondary
            view.add_item(ui.Button(label=button.label, custom_id=button.action, style=style, row=number))
    view.stop()  # so that discord.py keeps nothing in memory: presses arrive through on_interaction
    return {"embeds": [discord.Embed(description=text, colour=colour) for text in texts if text], "view": view}


def draw_files(screen: Screen) -> list[discord.File]:
    return [discord.File(io.BytesIO(file.content), file.name) for file in screen.files]


def draw_form(form: Form) -> ui.Modal:
    modal = ui.Modal(title=form.title, custom_id=form.action)
    for field in form.fields:
        component: ui.Item[ui.Modal]
        if field.kind is FieldKind.FILE:
            component = ui.FileUpload(custom_id=field.name, required=False)
        else:
            component = ui.TextInput(
                custom_id=field.name,
                style=discord.TextStyle.paragraph if field.kind is FieldKind.PARAGRAPHS else discord.TextStyle.short,
                default=field.value or None,
                required=False,
            )
        hint = f"A paste is cut at {_INPUT_CHARACTERS:,} characters. Give a longer passage as a file."
        description = hint if field.kind is FieldKind.PARAGRAPHS else None
        modal.add_item(ui.Label(text=field.label, description=description, component=component))
    modal.stop()
    return modal


def _markdown(block: Block) -> list[str]:
    """Pieces between which an embed may end without splitting an escape or a style. Only a body is ever long."""
    line_break = "\n> " if block.kind is Kind.QUOTE else "\n"
    pieces = [
        _STYLES[span.style].format(_MARKUP.sub(r"\\\g<0>", run).replace("\n", line_break))
        for span in block.spans
        for run in _RUN.findall(span.text)
    ]
    if block.kind is not Kind.BODY and block.text.strip():
        text = "".join(pieces)
        # A star beside white space opens and closes nothing.
        pieces = [_FRAMES[block.kind].format(text if block.kind is Kind.QUOTE else text.strip())]
    return [*pieces, "\n\n"]
