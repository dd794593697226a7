"""Routes each request to its handler, and turns every failure into a reply."""

import logging
import secrets

from clozebot.bot.conversation.command_routes import route_command, route_message
from clozebot.bot.conversation.handlers import Handlers
from clozebot.bot.conversation.press_routes import Answer, route_form, route_press
from clozebot.bot.conversation.refusals import not_yours
from clozebot.bot.conversation.requests import Command, Mention, Message, Press, Request, Shared, Submit
from clozebot.bot.conversation.screens import MENU, Screen, block
from clozebot.tools.errors import ClozebotError

log = logging.getLogger(__name__)


class Conversation(Handlers):
    async def handle(self, request: Request) -> None:
        """Answer through `request.show`. Returns after the last screen, which for a new test can take minutes."""
        try:
            if request.event_id and not await self.store.events.is_new(request.member.platform, request.event_id):
                return
            await self.store.students.rename(request.member, request.name)
            screen = await self.route(request)
        except ClozebotError as error:
            screen = _refusal(str(error))
        except Exception:
            reference = secrets.token_hex(3)
            log.exception("Request failed, reference %s", reference)
            screen = _refusal(f"Sorry, something went wrong on my side (reference {reference}). Please try again.")
        if screen:
            await request.show(screen)

    def route(self, request: Request) -> Answer:
        """The request's last screen, not yet shown. Raises ClozebotError."""
        match request.event:
            case Command() as command:
                return route_command(self, request, command)
            case Press(action):
                return route_press(self, request, action)
            case Submit() as form:
                return route_form(self, request, form)
            case Message(text, upload):
                return route_message(self, request, text, upload)
            case Shared(text, upload):
                return self.asking.offer(request, text, upload)
            case Mention(text, upload) if request.channel:
                return self.asking.mention(request, request.channel, text, upload)
        raise not_yours()


def _refusal(reason: str) -> Screen:
    return Screen([block(reason)], [[MENU]], is_refusal=True)
