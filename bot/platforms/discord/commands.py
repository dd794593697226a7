"""Registering the slash command and the message shortcut."""

from typing import Any

import discord

from clozebot.bot.conversation.commands import COMMANDS, Option, OptionKind
from clozebot.bot.platforms.front import COMMAND, SHORTCUT

_OPTION_TYPES = {
    OptionKind.NUMBER: discord.AppCommandOptionType.integer,
    OptionKind.TEXT: discord.AppCommandOptionType.string,
    OptionKind.CHOICE: discord.AppCommandOptionType.string,
    OptionKind.FILE: discord.AppCommandOptionType.attachment,
    OptionKind.PERSON: discord.AppCommandOptionType.user,
}
# Installed in a server, and used there or in a direct message with the bot.
_PLACES = {"integration_types": [0], "contexts": [0, 1]}


def definitions() -> list[Any]:
    subcommands = [
        {
            "type": discord.AppCommandOptionType.subcommand.value,
            "name": info.name,
            "description": f"{'For teachers: ' * info.is_for_teachers}{info.summary}",
            "options": [_option(option) for option in info.options],
        }
        for info in COMMANDS
    ]
    slash = {"name": COMMAND, "description": "Cloze tests that need the whole passage", "options": subcommands}
    return [
        {"type": discord.AppCommandType.chat_input.value, **slash, **_PLACES},
        {"type": discord.AppCommandType.message.value, "name": SHORTCUT, **_PLACES},
    ]


async def sync_commands(client: discord.Client, application_id: int) -> None:
    """Only when they differ, since Discord limits how many are created in a day."""
    registered = sorted(await client.http.get_global_commands(application_id), key=lambda c: c.get("type", 1))
    if not _covers(registered, definitions()):
        await client.http.bulk_upsert_global_commands(application_id, definitions())


def _option(option: Option) -> dict[str, Any]:
    choices = {"choices": [{"name": choice, "value": choice} for choice in option.choices]} if option.choices else {}
    return {"type": _OPTION_TYPES[option.kind].value, "name": option.name, "description": option.summary, **choices}


def _covers(theirs: Any, ours: Any) -> bool:
    """Discord adds fields of its own, and leaves out empty lists."""
    if isinstance(ours, dict):
        return all(_covers(theirs.get(key), value) for key, value in ours.items())
    if isinstance(ours, list):
        return len(theirs or []) == len(ours) and all(map(_covers, theirs or [], ours, strict=True))
    return bool(theirs == ours)
