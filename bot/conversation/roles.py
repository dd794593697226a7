"""Who is a teacher. Nothing is remembered between requests, so a lost role is lost at once."""

from textwrap import shorten

from clozebot.bot.conversation.requests import Person, Request
from clozebot.bot.conversation.screens import MENU, Screen, block, heading, note
from clozebot.bot.store import Store
from clozebot.tools.errors import InputError

_LIST_CHARACTERS = 2_000


class Roles:
    def __init__(self, store: Store) -> None:
        self._teachers = store.teachers

    async def is_teacher(self, request: Request) -> bool:
        return request.is_personal or await self._teachers.includes(request.member) or await request.is_admin()

    async def require_teacher(self, request: Request) -> None:
        if not await self.is_teacher(request):
            raise InputError(f"Only teachers can do that. An admin names them with {request.command_prefix}teachers.")

    async def change(self, request: Request, change: str, person: Person | None) -> Screen:
        if request.is_personal:
            raise InputError("Teachers belong to a server. Use this command there.")
        if not await request.is_admin():
            raise InputError("Only an admin of this workspace can list, name or remove teachers.")
        usage = f"To change this, use {request.command_prefix}teachers with add or remove, and pick a person."
        match change.lower(), person:
            case "add", Person(user, name):
                await self._teachers.add(request.member._replace(user=user), name)
            case "remove", Person(user, _):
                await self._teachers.remove(request.member._replace(user=user))
            case "", None:
                pass
            case _:
                raise InputError(usage)
        names = await self._teachers.names(request.member.platform, request.member.workspace)
        others = shorten(", ".join(names), _LIST_CHARACTERS, placeholder="…") or "nobody"
        blocks = [heading("Teachers"), block(f"Every admin is a teacher. Named besides: {others}."), note(usage)]
        return Screen(blocks, [[MENU]])
