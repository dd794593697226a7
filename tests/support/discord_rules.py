"""What Discord accepts in a request's body. Each check yields the rules that the body breaks."""

import json
import os
import re
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from discord_markdown import render

ROW, BUTTON, TEXT_INPUT, LABEL, FILE_UPLOAD = 1, 2, 4, 18, 19
SLASH_COMMAND, MESSAGE_COMMAND = 1, 3
SUBCOMMAND, STRING, INTEGER, USER, ATTACHMENT = 1, 3, 4, 6, 11


def message_problems(content, embeds, components, attachments=()):
    yield from _size("content", content, 0, 2000)
    yield from _size("embeds", embeds, 0, 10)
    if not (content.strip() or embeds or components or attachments):
        yield "the message is empty"
    for embed in embeds:
        yield from _size("an embed's fields", embed.get("fields"), 0, 25)
        yield from _size("an embed's parts", _embed_parts(embed), 1, 100)
        for name, text, most in _embed_parts(embed):
            yield from _size(f"an embed's {name}", text.strip(), 1, most)
    yield from _size("all embeds", "".join(text for embed in embeds for _, text, _ in _embed_parts(embed)), 0, 6000)
    yield from _size("rows", components, 0, 5)
    for row in components:
        yield from _size("a row", row.get("components"), 1, 5)
        if row["type"] != ROW or any(button["type"] != BUTTON for button in row["components"]):
            yield "a component is not a button in a row"
    for button in buttons_in(components):
        yield from _size("a button's label", button.get("label"), 1, 80)
        if button["style"] not in (1, 2, 3, 4):
            yield "a button with a custom id has a link's style"
    yield from _custom_ids(buttons_in(components))


def file_problems(body, files):
    yield from _size("files", files, 1, 10)
    yield from _size("attachments", body.get("attachments"), len(files), len(files))
    for name, content in files:
        yield from _size("a file", content, 1, 10 * 2**20)
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            yield f"Discord would rename {name!r}"


def disturbances(body):
    """What Discord would accept, and no reader wants."""
    allowed = body.get("allowed_mentions")
    if allowed is None or any(allowed.get(kind) for kind in ("parse", "users", "roles", "replied_user")):
        yield "allowed_mentions could ping"
    live = []
    readable(body.get("content") or "", body.get("embeds") or [], live)
    yield from live


def readable(content, embeds, live=None):
    parts = [content, *(text for embed in embeds for _, text, _ in _embed_parts(embed))]
    return "\n".join(render(part, live) for part in parts)


def buttons_in(components):
    return [button for row in components for button in row.get("components", [])]


def modal_problems(modal):
    yield from _size("a modal's title", modal.get("title"), 1, 45)
    yield from _size("a modal's components", modal.get("components"), 1, 5)
    yield from _custom_ids([modal])
    if any(label["type"] != LABEL for label in modal["components"]):
        yield "a modal's input is not in a label"
        return
    for label in modal["components"]:
        field = label["component"]
        yield from _size("a label", label.get("label"), 1, 45)
        yield from _size("a label's description", label.get("description"), 0, 100)
        yield from _size("an input's value", field.get("value"), 0, field.get("max_length") or 4000)
        yield from _size("an input's placeholder", field.get("placeholder"), 0, 100)
        if field["type"] not in (TEXT_INPUT, FILE_UPLOAD) or field.get("label") or field.get("disabled"):
            yield "a label holds something that it may not"
    yield from _custom_ids([label["component"] for label in modal["components"]])


def command_problems(commands):
    for kind, most in ((SLASH_COMMAND, 100), (MESSAGE_COMMAND, 5)):
        of_kind = [command for command in commands if command.get("type", SLASH_COMMAND) == kind]
        yield from _size("commands", of_kind, 0, most)
        yield from _unique("command names", [command["name"] for command in of_kind])
    for command in commands:
        if command.get("type", SLASH_COMMAND) == SLASH_COMMAND:
            yield from _option_problems(command)
            yield from _size("a command's text", _command_text(command), 1, 8000)
        else:
            yield from _size("a shortcut's name", command["name"], 1, 32)
            if command.get("description") or command.get("options"):
                yield "a shortcut has a description or options"


def spec_problems(method, route, body):
    """By Discord's OpenAPI description, if it is to hand. That is looser than the rules above, but knows every type."""
    if folder := os.environ.get("CLOZEBOT_TEST_DATA"):
        if isinstance(body, dict) and isinstance(body.get("recipient_id"), int):
            body = body | {"recipient_id": str(body["recipient_id"])}  # discord.py always sends this id as a number
        if isinstance(body, dict) and body.get("attachments"):  # and a new file's place too
            body = body | {"attachments": [file | {"id": str(file["id"])} for file in body["attachments"]]}
        validator = _validator(folder, method.lower(), route)
        if not validator.is_valid(body):
            error = best_match(validator.iter_errors(body))
            yield f"the OpenAPI description refuses {error.json_path}: {error.message[:200]}"


@cache
def _spec(folder):
    return json.loads((Path(folder) / "specs" / "discord-openapi.json").read_text(encoding="utf-8"))


@cache
def _validator(folder, method, route):
    spec = _spec(folder)
    schema = spec["paths"][route][method]["requestBody"]["content"]["application/json"]["schema"]
    return Draft202012Validator({**schema, "components": spec["components"]})


def _embed_parts(embed):
    parts = [
        ("author", embed.get("author", {}).get("name"), 256),
        ("title", embed.get("title"), 256),
        ("description", embed.get("description"), 4096),
    ]
    for field in embed.get("fields", []):
        parts += [("field name", field["name"], 256), ("field value", field["value"], 1024)]
    parts.append(("footer", embed.get("footer", {}).get("text"), 2048))
    return [part for part in parts if part[1] is not None]


def _option_problems(option):
    if not re.fullmatch(r"[-\w]{1,32}", option["name"]) or option["name"] != option["name"].lower():
        yield f"{option['name']!r} cannot name a command or an option"
    yield from _size("a description", option.get("description"), 1, 100)
    yield from _size("choices", option.get("choices"), 0, 25)
    for choice in option.get("choices", []):
        yield from _size("a choice's name", choice["name"], 1, 100)
        yield from _size("a choice's value", str(choice["value"]), 1, 100)
    children = option.get("options", [])
    yield from _size("options", children, 0, 25)
    yield from _unique("option names", [child["name"] for child in children])
    if len({child["type"] == SUBCOMMAND for child in children}) > 1:
        yield "subcommands stand beside other options"
    required = [bool(child.get("required")) for child in children]
    if required != sorted(required, reverse=True):
        yield "a required option follows an optional one"
    for child in children:
        yield from _option_problems(child)


def _command_text(node):
    own = "".join(str(node.get(key, "")) for key in ("name", "description", "value"))
    return own + "".join(map(_command_text, node.get("options", []) + node.get("choices", [])))


def _custom_ids(components):
    for component in components:
        yield from _size("a custom id", component.get("custom_id"), 1, 100)
    yield from _unique("custom ids", [component.get("custom_id") for component in components])


def _unique(what, values):
    if len(set(values)) < len(values):
        yield f"{what} repeat"


def _size(what, value, least, most):
    if not least <= len(value or ()) <= most:
        yield f"the length of {what} is {len(value or ())}, not {least} to {most}"
