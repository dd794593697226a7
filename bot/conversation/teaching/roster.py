"""Listing a workspace's students, adding one to a class, and removing one with all their data."""

from clozebot.bot.conversation.own_data import OwnData
from clozebot.bot.conversation.refusals import found
from clozebot.bot.conversation.requests import Person, Request
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.conversation.screens import (
    MENU,
    Screen,
    block,
    button,
    heading,
    in_rows,
    note,
    page_among,
    page_buttons,
    with_opening,
)
from clozebot.bot.store import Store
from clozebot.bot.store.students import Student
from clozebot.tools.errors import InputError

_STUDENTS_PER_PAGE = 20


class Roster:
    def __init__(self, store: Store, roles: Roles, own_data: OwnData) -> None:
        self._students, self._roles, self._own_data = store.students, roles, own_data

    async def command(self, request: Request, change: str, person: Person | None) -> Screen:
        await self._roles.require_teacher(request)
        match change.lower(), person:
            case "", None:
                return await self.list(request, 0)
            case "add", Person(user, name) if request.channel:
                await self._students.add(request.member._replace(user=user), name, request.channel.id)
                return with_opening(await self.list(request, 0), note("Reports in this channel now expect them."))
            case "remove", Person(user, _):
                if student := await self._students.find(request.member, user):
                    return _confirmation(student)
                raise InputError("I have no data on such a student. A teacher deletes their own.")
        prefix = request.command_prefix
        raise InputError(f"In the class's channel, use {prefix}students with add or remove, and pick a person.")

    async def list(self, request: Request, page: int) -> Screen:
        await self._roles.require_teacher(request)
        students = await self._students.all(request.member)
        shown, page, pages = page_among(enumerate(students, 1), page, _STUDENTS_PER_PAGE)
        names = "\n".join(f"{number}. {student.name}" for number, student in shown) or "Nobody yet."
        how = f"A student joins by starting a posted test, or by {request.command_prefix}students add in their channel."
        removals = [button(f"Remove {number}", "expel", student.handle) for number, student in shown]
        last_row = [*page_buttons(page, pages, "students"), MENU]
        return Screen([heading("Students"), block(names), note(how)], [*in_rows(removals), last_row])

    async def confirm(self, request: Request, handle: str) -> Screen:
        return _confirmation(await self._student(request, handle))

    async def remove(self, request: Request, handle: str) -> Screen:
        student = await self._student(request, handle)
        await self._own_data.erase([request.member._replace(user=student.user)])
        return with_opening(await self.list(request, 0), note(f"All data on {student.name} is deleted."))

    async def _student(self, request: Request, handle: str) -> Student:
        await self._roles.require_teacher(request)
        return found(await self._students.find(request.member, handle))


def _confirmation(student: Student) -> Screen:
    words = "Their name, answers, scores, reviews, passages and the agent's memory of them go. It cannot be undone."
    buttons = [button("Yes, delete it all", "expel", student.handle, "yes"), button("No", "students", 0)]
    return Screen([heading(f"Remove {student.name}?"), block(words)], [buttons])
