"""Posting a test to a channel, as practice or as a test, with a due time."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, tzinfo
from zoneinfo import ZoneInfo

from clozebot.bot.classroom.assignments import Terms
from clozebot.bot.classroom.dates import END_OF_DAY, due_in_words, due_with_zone, parse_due, parse_zone
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.refusals import not_yours
from clozebot.bot.conversation.requests import Channel, Request
from clozebot.bot.conversation.screens import (
    Button,
    Field,
    FieldKind,
    Form,
    Screen,
    asking_for,
    block,
    button,
    heading,
    note,
    strong,
)
from clozebot.bot.conversation.teaching import draft_screens
from clozebot.bot.conversation.teaching.desk import Desk
from clozebot.bot.local_zone import local_zone
from clozebot.bot.store import Store
from clozebot.bot.store.database import derived_id
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.errors import InputError
from clozebot.tools.formats.plain_text import plural

_MODE = re.compile(r"\b(?:mode=|as an? |as )?(practice|test|homework)\b", re.IGNORECASE)
_ZONE = re.compile(r"\bzone ?[=:] ?", re.IGNORECASE)


class Assigning:
    """In a button, terms are "p" or "t" and the due minute since 1970, or "0" for those that the test has."""

    def __init__(self, store: Store, desk: Desk) -> None:
        self._store, self._desk = store, desk

    async def command(self, request: Request, argument: str) -> Screen:
        """Such as "Friday 18:00 test zone=Berlin"."""
        stored = await self._desk.find(request, "")
        channel_for_post(request)
        mode = named[1].lower() if (named := _MODE.search(argument)) else ""
        due, zone, *_ = *_ZONE.split(_MODE.sub("", argument)), ""
        needs_zone = bool(due.strip()) and not (zone or await self._zone(request))
        if needs_zone or not (due.strip() or mode):
            return await self._form(request, stored, due.strip(), zone.strip())
        return await self._confirm(request, stored, await self._due(request, due, zone), mode)

    async def form(self, request: Request, test_id: str) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        channel_for_post(request)
        return await self._form(request, stored, "", "")

    async def submit(self, request: Request, test_id: str, values: Mapping[str, str]) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        return await self._confirm(
            request, stored, await self._due(request, values.get("due", ""), values.get("zone", ""))
        )

    async def terms_for(self, request: Request, due: str, *, is_test: bool) -> str:
        """For a button. With no zone known, only a whole day of practice can go by the bot's clock."""
        zone = await self._zone(request)
        moment = parse_due(due, self._store.now().astimezone(zone or local_zone())) if due else None
        if moment and not zone and (is_test or moment.time() != END_OF_DAY):
            raise InputError(f"I do not know your time zone yet. {request.command_prefix}assign asks for it.")
        return _encoded(Terms(is_test, moment)) if moment or is_test else "0"

    async def post_button(self, request: Request, stored: StoredTest, encoded: str) -> Button:
        if (terms := await self._decoded(request, encoded)) is None:
            return button("Post to this channel", "post", stored.id, 0)
        due = f", due {due_in_words(terms.due)}" if terms.due else ""
        return button(f"Post here{' as a test' * terms.is_test}{due}", "post", stored.id, encoded)

    async def post(self, request: Request, test_id: str, encoded: str) -> Screen:
        stored = await self._desk.unchanged(request, test_id)
        channel, now = channel_for_post(request), self._store.now()
        is_posted_here = channel.id in await self._store.assignments.channels(stored.id)
        given = await self._decoded(request, encoded)
        terms = given or stored.terms or Terms()
        if terms.due and terms.due <= now:
            if given or terms.is_test:
                raise InputError(f"Its due time is past. Set a new one with {request.command_prefix}assign.")
            if not is_posted_here:  # old practice, for a new class
                terms = Terms()
        if _needs_copy(stored, terms, is_posted_here=is_posted_here):
            copy_id = derived_id(stored.id, request.member.user, channel.id, _encoded(terms))
            await self._store.tests.add_copy(copy_id, request.member, stored)
            stored = await self._desk.find(request, copy_id)
        if post := await self._store.assignments.post(stored.id, channel.id, terms):
            try:
                await channel.post(_announcement(stored, terms, now))
            except InputError:
                await self._store.assignments.take_back(stored.id, post)
                raise
            await self._store.assignments.set_due(stored.id, terms.due)
        words = f"“{name_of(stored.test)}” is posted. Each student who presses Start gets a private quiz."
        blocks = [block(f"{words} {terms.in_words(now)}")]
        if not terms.is_test and await self._store.tests.open_twins(request.member, stored.id):
            blocks.append(note("A test on the same passage is open, so students can start this only after its close."))
        return Screen(blocks, [[draft_screens.back(stored), button("Report", "report", stored.id)]])

    async def confirm_close(self, request: Request, test_id: str) -> Screen:
        stored = await self._desk.posted(request, test_id)
        words = "No more answers are taken, and students can see their scores and the answers."
        buttons = [
            button("Yes, close it", "close", stored.id, "yes"),
            button("Back to the report", "report", stored.id),
        ]
        return Screen([heading(f"Close “{name_of(stored.test)}” now?"), block(words)], [buttons])

    async def close(self, request: Request, test_id: str) -> Screen:
        stored, now = await self._desk.posted(request, test_id), self._store.now()
        if stored.terms and stored.terms.is_open_test(now):
            zone = stored.terms.due.tzinfo if stored.terms.due else await self._zone(request)
            await self._store.assignments.set_due(stored.id, now.astimezone(zone or local_zone()))
        words = f"“{name_of(stored.test)}” is closed. Students see their results when they press Start again."
        if await self._store.tests.open_twins(request.member, stored.id):
            words = f"“{name_of(stored.test)}” is closed. Results wait until the other test on its passage closes too."
        return Screen([block(words)], [[button("Report", "report", stored.id, primary=True)]])

    async def _form(self, request: Request, stored: StoredTest, due: str, zone: str) -> Screen:
        zone = zone or str(await self._zone(request) or "")
        fields = [
            Field("due", "Due (such as Friday 18:00, or empty)", FieldKind.LINE, due[:100]),
            Field("zone", "Your time zone (Europe/Berlin, New York)", FieldKind.LINE, zone[:100]),
        ]
        return asking_for(Form("Assign the test", f"due:{stored.id}", fields), f"When is “{name_of(stored.test)}” due?")

    async def _confirm(self, request: Request, stored: StoredTest, due: datetime | None, mode: str = "") -> Screen:
        blocks = [heading(f"Assign: {name_of(stored.test)}")]
        when = f"Due {due_with_zone(due)}." if due else "No due time."
        blocks.append(block(f"{plural(len(stored.test.gaps), 'question')}. {when}"))
        buttons = []
        if mode != "test":
            blocks.append(block(strong("Practice"), " gives feedback after each answer, and takes late answers."))
            buttons.append(
                button("Post as practice", "post", stored.id, _encoded(Terms(False, due)), primary=bool(mode))
            )
        if mode in ("", "test"):
            closing = "it is due" if due else "you close it"
            blocks.append(
                block(strong("A test"), f" holds scores and answers until {closing}, and then takes no more.")
            )
            buttons.append(button("Post as a test", "post", stored.id, _encoded(Terms(True, due)), primary=bool(mode)))
            if await self._store.tests.has_shown_keys(request.member, stored.id):
                blocks.append(note("Some students have had feedback on this passage, and may know its answers."))
        if stored.terms and request.channel and request.channel.id in await self._store.assignments.channels(stored.id):
            blocks.append(note(_posted_already(stored.terms, self._store.now())))
        if doubted := sum(bool(item.doubts) for item in stored.test.gaps):
            blocks.append(note(f"The draft has doubts about {plural(doubted, 'item')}."))
        return Screen(blocks, [[*buttons, draft_screens.back(stored)]])

    async def _due(self, request: Request, due: str, typed_zone: str) -> datetime | None:
        zone = await self._zone(request)
        if typed_zone.strip() and typed_zone.strip() != str(zone):
            zone = parse_zone(typed_zone)
            await self._store.members.set_time_zone(request.member, str(zone))
        if not due.strip():
            return None
        if zone is None:
            raise InputError("Give your time zone too, such as Europe/Berlin. I will remember it.")
        return parse_due(due, self._store.now().astimezone(zone))

    async def _zone(self, request: Request) -> tzinfo | None:
        """The one that the teacher has typed, or else the platform's."""
        with suppress(KeyError, ValueError):
            if name := await self._store.members.time_zone(request.member) or await request.time_zone():
                return ZoneInfo(name)
        return None

    async def _decoded(self, request: Request, encoded: str) -> Terms | None:
        if encoded == "0":
            return None
        if not (parts := re.fullmatch(r"([pt]?)([0-9]{1,8})", encoded)):
            raise not_yours()
        zone, number = await self._zone(request) or local_zone(), int(parts[2])
        if parts[1]:
            return Terms(parts[1] == "t", datetime.fromtimestamp(60 * number, zone) if number else None)
        # Buttons of the last release hold a day's ordinal, and may still be pressed.
        if not 0 < number < date.max.toordinal():
            raise not_yours()
        return Terms(due=datetime.combine(date.fromordinal(number), END_OF_DAY, zone))


def channel_for_post(request: Request) -> Channel:
    if request.is_personal:
        raise InputError("A test made in a direct message cannot be posted. Make it in the class's channel.")
    if request.channel is None:
        raise InputError(f"To post it, use {request.command_prefix}tests in the class's channel and open it there.")
    return request.channel


def _needs_copy(stored: StoredTest, terms: Terms, *, is_posted_here: bool) -> bool:
    """A class's terms change only from its own channel, and its mode never does."""
    if stored.terms is None:
        return not stored.is_mine
    return terms != stored.terms and not (is_posted_here and terms.is_test == stored.terms.is_test)


def _posted_already(terms: Terms, now: datetime) -> str:
    change = "reopens it" if terms.is_closed(now) else "changes its due time"
    mode = "a test" if terms.is_test else "practice"
    return f"It is posted here already, as {mode}. Posting it that way again {change}, and keeps the answers so far."


def _encoded(terms: Terms) -> str:
    return f"{'t' if terms.is_test else 'p'}{int(terms.due.timestamp() // 60) if terms.due else 0}"


def _announcement(stored: StoredTest, terms: Terms, now: datetime) -> Screen:
    """What a channel sees."""
    words = f"{plural(len(stored.test.gaps), 'question')}. Only you and your teachers will see your answers."
    blocks = [heading(name_of(stored.test)), block(f"{words} {terms.in_words(now)}")]
    return Screen(blocks, [[button("Start", "start", stored.id, primary=True)]])
