"""Finding the test that a teacher means. Every way to a key for teachers starts here, with the check of their role."""

from clozebot.bot.classroom.rulings import regraded, voided
from clozebot.bot.conversation.refusals import found
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.store import Store
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.errors import InputError

WAS_VOIDED = "This item was voided for its class."


class Desk:
    """An empty `test_id` means the test that the teacher opened last."""

    def __init__(self, store: Store, roles: Roles) -> None:
        self._store, self._roles = store, roles

    async def find(self, request: Request, test_id: str) -> StoredTest:
        """Its latest version, as regraded, so that a copy, an edit or a file does not repeat a known fault."""
        await self._roles.require_teacher(request)
        stored = await self._get(request, test_id) if test_id else await self._current(request)
        return await self._open(request, found(stored))

    async def unchanged(self, request: Request, test_id: str) -> StoredTest:
        """For a press that changes or posts what its screen showed."""
        stored = await self.find(request, test_id)
        if test_id not in ("", stored.id):
            raise InputError(f"That draft has been edited since. {request.command_prefix}edit opens it as it is now.")
        return stored

    async def posted(self, request: Request, test_id: str) -> StoredTest:
        """If the test opened last is a draft, then the one posted last in this channel."""
        await self._roles.require_teacher(request)
        member = request.member
        stored = await self._get(request, test_id or await self._store.members.opened_test(member) or "")
        here = request.channel.id if request.channel else ""
        if not test_id and not (stored and stored.terms and await self._is_for(here, stored)):
            if not (newest := await self._store.assignments.newest(member, here)):
                raise InputError("No test has been posted here yet.")
            stored = await self._get(request, newest)
        return await self._open(request, found(stored if stored and stored.terms else None))

    async def _is_for(self, channel: str, stored: StoredTest) -> bool:
        """Whether a command in this channel can mean it: not if the channel has a class of its own."""
        is_its_own = channel in await self._store.assignments.channels(stored.id)
        return is_its_own or not await self._store.assignments.has_posts(channel)

    async def _get(self, request: Request, test_id: str) -> StoredTest | None:
        latest = await self._store.tests.latest_version(test_id)
        return await self._store.tests.get(request.member, latest, with_shared=True)

    async def _current(self, request: Request) -> StoredTest:
        if stored := await self._get(request, await self._store.members.opened_test(request.member) or ""):
            return stored
        if newest := await self._store.tests.newest(request.member, limit=1):
            return newest[0]
        prefix = request.command_prefix
        raise InputError(f"You have no test yet. {prefix}make makes one, and {prefix}import takes your own.")

    async def _open(self, request: Request, stored: StoredTest) -> StoredTest:
        await self._store.members.open_test(request.member, stored.id)
        rulings = await self._store.assignments.rulings(stored.id)
        test, void = regraded(stored.test, rulings), voided(rulings)
        gaps = tuple(
            item.model_copy(update={"doubts": (*item.doubts, WAS_VOIDED)}) if gap in void else item
            for gap, item in enumerate(test.gaps)
        )
        return stored._replace(test=test.model_copy(update={"gaps": gaps}))


def gap_in(stored: StoredTest, gap: int) -> int:
    if not 0 <= gap < len(stored.test.gaps):
        raise InputError(f"That test's items are numbered from 1 to {len(stored.test.gaps)}.")
    return gap
