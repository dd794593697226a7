"""Screens as Block Kit. Text goes in rich text, whose styles are fields, so nothing in it can be markup."""

import secrets
from typing import Any

from clozebot.bot.conversation.screens import Block, Button, Field, FieldKind, Kind, Screen, Style

Json = dict[str, Any]

_INPUT_CHARACTERS = 3_000
_STYLES = {Style.STRONG: ["bold"], Style.CURRENT: ["bold", "code"], Style.FILLED: ["italic", "bold"]}
_KIND_STYLES = {Kind.HEADING: ["bold"], Kind.NOTE: ["italic"], Kind.RIGHT: ["bold"], Kind.WRONG: ["bold"]}
_MARKS = {Kind.RIGHT: "✅ ", Kind.WRONG: "❌ ", Style.CURRENT: "👉 "}


def message(screen: Screen) -> Json:
    # `text`, which notifications show, is mrkdwn, so it never holds a user's words.
    return {"text": "clozebot", "blocks": _blocks(screen), "unfurl_links": False, "unfurl_media": False}


def home_tab(screen: Screen) -> Json:
    return {"type": "home", "blocks": _blocks(screen)}


def modal(screen: Screen, metadata: str) -> Json:
    view = {"type": "modal", "private_metadata": metadata, "close": _plain("Close")}
    if not screen.form:
        return view | {"title": _plain("clozebot"), "blocks": _blocks(screen)}
    remarks = [_rich_text(screen)] if screen.is_refusal else []
    return view | {
        "title": _plain(screen.form.title),
        "callback_id": screen.form.action,
        "submit": _plain("Go"),
        "blocks": [*remarks, *map(_input, screen.form.fields)],
    }


def _blocks(screen: Screen) -> list[Json]:
    rows = [{"type": "actions", "elements": list(map(_button, row))} for row in screen.rows if row]
    return [_rich_text(screen), *rows]


def _rich_text(screen: Screen) -> Json:
    # One block for all the text, since a message holds only 50.
    ends = [
        "" if after is None or block.kind is Kind.QUOTE or after.kind is Kind.QUOTE else "\n\n"
        for block, after in zip(screen.blocks, [*screen.blocks[1:], None], strict=True)
    ]
    return {"type": "rich_text", "elements": list(map(_paragraph, screen.blocks, ends, strict=True))}


def _paragraph(block: Block, end: str) -> Json:
    elements = [_text(_MARKS.get(block.kind, ""), [])]
    for span in block.spans:
        styles = _STYLES.get(span.style, []) + _KIND_STYLES.get(block.kind, [])
        elements += [_text(_MARKS.get(span.style, ""), []), _text(span.text, styles)]
    elements.append(_text(end, []))
    kind = "rich_text_quote" if block.kind is Kind.QUOTE else "rich_text_section"
    return {"type": kind, "elements": [element for element in elements if element["text"]]}


def _text(text: str, styles: list[str]) -> Json:
    return {"type": "text", "text": text} | ({"style": dict.fromkeys(styles, True)} if styles else {})


def _button(button: Button) -> Json:
    drawn = {"type": "button", "text": _plain(button.label), "action_id": button.action, "value": button.action}
    return drawn | ({"style": "primary"} if button.is_primary else {})


def _input(field: Field) -> Json:
    # A fresh block id, or Slack may keep what was typed into an earlier form.
    block: Json = {"type": "input", "block_id": secrets.token_hex(4), "label": _plain(field.label), "optional": True}
    if field.kind is FieldKind.FILE:
        return block | {"element": {"type": "file_input", "action_id": field.name, "max_files": 1}}
    element: Json = {"type": "plain_text_input", "action_id": field.name}
    if field.kind is FieldKind.PARAGRAPHS:
        element["multiline"] = True
        block["hint"] = _plain(f"Up to {_INPUT_CHARACTERS:,} characters. Give a longer passage as a file.")
    return block | {"element": element | ({"initial_value": field.value} if field.value else {})}


def _plain(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}
