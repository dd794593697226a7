"""Short jobs for the models, which leave nothing to finish if they are stopped."""

from collections.abc import Callable

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.jobs import JobQueue, Kind
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import MENU, Screen, block, button, heading
from clozebot.tools.progress import Progress


class Errands:
    def __init__(self, jobs: JobQueue) -> None:
        self._jobs = jobs

    def is_running(self, member: Member, subject: str) -> bool:
        return self._jobs.has(_job_id(member, subject))

    async def run[T](
        self, request: Request, subject: str, title: str, work: Callable[[Progress], T], kind: Kind = Kind.EDIT
    ) -> T:
        """`subject` is the id of what it works on. Raises Cancelled, Busy, or whatever `work` raises."""
        cancel = [[button("Cancel", "abort", subject)]]
        with self._jobs.place(_job_id(request.member, subject), request.member, kind) as job:
            return await self._jobs.run(
                job,
                work,
                lambda status: request.show(Screen([heading(title), block(status.words)], cancel, is_progress=True)),
            )

    async def cancel(self, request: Request, subject: str) -> Screen | None:
        """The errand's own request draws what comes next."""
        if not self.is_running(request.member, subject):
            return Screen([block("That has ended already.")], [[MENU]], is_refusal=True)
        await self._jobs.cancel(_job_id(request.member, subject))
        return None


def _job_id(member: Member, subject: str) -> str:
    return f"{subject} for {member.user}"
