"""Discord's interactions as the conversation's events. They are read raw, so that none depends on memory."""

from collections.abc import Mapping
from typing import Any

import discord

from clozebot.bot.conversation.commands import argument_from
from clozebot.bot.conversation.requests import Command, Event, Message, Person, Press, Shared, Submit, Upload
from clozebot.bot.platforms.front import NETWORK_ERRORS
from clozebot.tools.errors import InputError


def event_for(interaction: discord.Interaction) -> Event | None:
    data: Mapping[str, Any] = interaction.data or {}
    client, resolved = interaction.client, data.get("resolved", {})
    upload = next((_upload(client, file) for file in resolved.get("attachments", {}).values()), None)
    match interaction.type:
        case discord.InteractionType.component:
            return Press(data["custom_id"])
        case discord.InteractionType.modal_submit:
            inputs = [label["component"] for label in data["components"] if "component" in label]
            return Submit(data["custom_id"], {each["custom_id"]: each.get("value") or "" for each in inputs}, upload)
        case discord.InteractionType.application_command if "target_id" in data:
            message = resolved["messages"][data["target_id"]]
            message = next((forwarded["message"] for forwarded in message.get("message_snapshots", [])), message)
            return Shared(message["content"], next((_upload(client, file) for file in message["attachments"]), None))
        case discord.InteractionType.application_command:
            [subcommand] = data["options"]
            typed = (discord.AppCommandOptionType.string.value, discord.AppCommandOptionType.integer.value)
            values = {
                each["name"]: str(each["value"]) for each in subcommand.get("options", []) if each["type"] in typed
            }
            users = resolved.get("users", {}).values()
            person = next((Person(user["id"], user.get("global_name") or user["username"]) for user in users), None)
            return Command(subcommand["name"], argument_from(subcommand["name"], values), upload, person)
    return None


def message_for(client: discord.Client, message: discord.Message) -> Message:
    """A forwarded message is itself empty, and carries a snapshot of the original."""
    source = message.message_snapshots[0] if message.message_snapshots else message
    return Message(source.content, next((_upload(client, file.to_dict()) for file in source.attachments), None))


def _upload(client: discord.Client, file: Mapping[str, Any]) -> Upload:
    async def read() -> bytes:
        try:
            return await client.http.get_from_cdn(file["url"])
        except (discord.HTTPException, *NETWORK_ERRORS) as error:
            raise InputError("Discord would not give me that file. Upload it again.") from error

    return Upload(file["filename"], file["size"], read)
