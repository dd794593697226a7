"""Keeping the tools from doing a student's posted test for them."""

import asyncio
from collections.abc import Sequence

from clozebot.bot.classroom.copies import Pasted
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.store import Store
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.cloze import ClozeTest, Passage
from clozebot.tools.errors import InputError


class Homework:
    def __init__(self, store: Store, roles: Roles) -> None:
        self._tests, self._roles = store.tests, roles

    async def refuse_copies(self, request: Request, sources: Sequence[Passage | ClozeTest]) -> None:
        """Raises InputError if the text is from an open test, or a posted one that this user has yet to finish.

        Their other workspaces count too, or a direct message would be the way round.
        """
        unfinished = await self._tests.left_to_finish(request.member)

        def copied_from() -> list[tuple[str, StoredTest]]:
            pasted = Pasted(sources)
            return [(workspace, stored) for workspace, stored in unfinished if pasted.copies(stored.test)]

        copied = await asyncio.to_thread(copied_from) if unfinished else []
        is_only_here = all(workspace == request.member.workspace for workspace, _ in copied)
        if not copied or (is_only_here and await self._roles.is_teacher(request)):
            return
        advice = f"Finish the test first: {request.command_prefix}tests lists it where it was posted."
        if any(stored.terms and stored.terms.is_test for _, stored in copied):
            advice = "I cannot help with it until the test has closed."
        raise InputError(f"That text is from a test that is posted to your class. {advice}")
