"""Which handler a command goes to, and whether a message is one."""

import re

from clozebot.bot.conversation.commands import OptionKind, is_command, parse_command, takes, takes_argument
from clozebot.bot.conversation.handlers import Handlers
from clozebot.bot.conversation.press_routes import Answer, route_press
from clozebot.bot.conversation.requests import Command, Request, Upload
from clozebot.tools.errors import InputError

_MAX_COMMAND_WORDS = 8


def route_message(to: Handlers, request: Request, text: str, upload: Upload | None) -> Answer:
    command, words = parse_command(text, upload), len(text.split())
    # "make 8" is a command, and "make it" is speech if there is an agent to hear it.
    if to.asking.agent:
        is_meant = words <= 2 and takes_argument(command)
    else:
        has_phrase = takes(command, OptionKind.TEXT) or command.name == "why"
        is_meant = words <= (_MAX_COMMAND_WORDS if has_phrase else 2)
    if words and is_command(command) and is_meant:
        return route_command(to, request, command)
    return to.asking.message(request, text, upload)


def route_command(to: Handlers, request: Request, command: Command) -> Answer:
    name, argument, upload, person = command
    match name:
        case "make":
            return to.making.command(request, argument, upload)
        case "assess":
            return to.making.assess_text(request, argument, upload)
        case "judge" | "solve":
            return to.checking.command(request, name, argument, upload)
        case "import":
            return to.importing.command(request, argument, upload)
        case "practice":
            return to.practising.practice(request, argument)
        case "why" if takes_argument(command) or not to.asking.agent:
            number = re.search(r"\b[0-9]{1,4}\b", argument)
            return to.quizzing.why_in_latest(request, int(number[0]) if number else None)
        case "edit":
            return to.editing.command(request, argument)
        case "assign":
            return to.assigning.command(request, argument)
        case "report" if takes_argument(command):
            return to.reporting.command(request, argument.lower())
        case "regrade":
            return to.reporting.regrade_command(request, argument)
        case "export":
            return to.exporting.export(request, "", argument)
        case "library":
            return to.shelf.search(request, argument)
        case "students":
            return to.roster.command(request, argument, person)
        case "teachers":
            return to.roles.change(request, argument, person)
        case "ask":
            return to.asking.message(request, argument, upload)
        case _ if to.asking.agent and argument and (name in ("why", "report", "review") or not is_command(command)):
            return to.asking.message(request, f"{name} {argument}", upload)
        case _ if is_command(command):
            return route_press(to, request, name)
    raise InputError(f"I do not know that command. {request.command_prefix}help lists the ones I know.")
