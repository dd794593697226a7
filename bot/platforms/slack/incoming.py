"""The text and files that Slack sends."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from clozebot.bot.conversation.commands import OptionKind, parse_command, takes
from clozebot.bot.conversation.requests import Command, Person, Submit, Upload
from clozebot.bot.conversation.screens import Field, FieldKind, Form
from clozebot.bot.platforms.front import NETWORK_ERRORS
from clozebot.tools.errors import InputError
from clozebot.tools.formats.limits import check_file_size

_REFERENCE = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_USER = re.compile(r"<@(\w+)(?:\|([^<>]*))?>")
_SIGILS = {"@": "@", "!": "@", "#": "#"}
_DOWNLOAD_SECONDS = 60
_NO_FILE = "Slack would not give me that file. Upload it from your device, and check my files:read scope."


def plain(text: str) -> str:
    """The words that the user typed, without Slack's links and entities."""
    text = _REFERENCE.sub(_as_typed, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _as_typed(reference: re.Match[str]) -> str:
    target, label = reference.groups("")
    if sigil := _SIGILS.get(target[:1]):
        return sigil + (label.removeprefix(sigil) or target[1:])
    return label or target


def command_for(text: str) -> Command:
    command = parse_command(plain(text))
    if takes(command, OptionKind.PERSON) and (user := _USER.search(text)):
        return parse_command(plain(_USER.sub("", text)))._replace(person=Person(user[1], plain(user[2] or user[1])))
    return command


def submit_for(client: AsyncWebClient, view: Mapping[str, Any]) -> Submit:
    inputs = _inputs(view)
    files = [file for state in inputs.values() for file in state.get("files") or []]
    values = {name: state.get("value") or "" for name, state in inputs.items()}
    return Submit(view["callback_id"], values, upload_in(client, files))


def form_in(view: Mapping[str, Any]) -> Form | None:
    """A submitted form, with its text filled in. Slack has no way to fill in a file."""
    fields = []
    for block in view["blocks"]:
        if block["type"] == "input":
            element = block["element"]
            name = element["action_id"]
            text_kind = FieldKind.PARAGRAPHS if element.get("multiline") else FieldKind.LINE
            kind = FieldKind.FILE if element["type"] == "file_input" else text_kind
            fields.append(Field(name, block["label"]["text"], kind, _inputs(view)[name].get("value") or ""))
    return Form(view["title"]["text"], view["callback_id"], fields) if fields else None


def _inputs(view: Mapping[str, Any]) -> dict[str, Any]:
    return {name: state for block in view["state"]["values"].values() for name, state in block.items()}


def upload_in(client: AsyncWebClient, files: Sequence[Mapping[str, Any]]) -> Upload | None:
    if not files:
        return None
    file = files[0]
    return Upload(file.get("name") or "", file.get("size") or 0, lambda: _download(client, file.get("url_private", "")))


async def _download(client: AsyncWebClient, address: str) -> bytes:
    url, api = URL(address), URL(client.base_url)
    # A linked file can be anywhere, and the token must go to Slack alone.
    if (url.scheme, url.port) != (api.scheme, api.port) or url.host not in (api.host, f"files.{api.host}"):
        raise InputError(_NO_FILE)
    data = bytearray()
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_DOWNLOAD_SECONDS)) as session,
            session.get(
                url, headers={"Authorization": f"Bearer {client.token}"}, allow_redirects=False, proxy=client.proxy
            ) as response,
        ):
            # Without the scope, Slack answers 200 with its login page.
            if response.status != 200 or response.content_type == "text/html":
                raise InputError(_NO_FILE)
            async for chunk in response.content.iter_any():
                data += chunk
                check_file_size(len(data))
    except NETWORK_ERRORS as error:
        raise InputError(_NO_FILE) from error
    return bytes(data)
