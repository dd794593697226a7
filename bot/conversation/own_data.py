"""Downloading and deleting one's own data."""

import json
from collections.abc import Sequence
from typing import Any

from clozebot.bot.classroom.people import Member
from clozebot.bot.classroom.quiz import Quiz, Stage
from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import MENU, File, Screen, block, button, heading, note
from clozebot.bot.store import Store
from clozebot.tools.errors import InputError


class OwnData:
    def __init__(self, store: Store, jobs: JobQueue) -> None:
        self._store, self._jobs = store, jobs

    async def menu(self, request: Request) -> Screen:
        words = (
            "I keep your quizzes, answers and reviews, the tests and passages that you gave me, and what you told the "
            "agent. If you take posted tests I keep your name too. Teachers here see your answers to those, wherever "
            "the first question said so."
        )
        buttons = [button("Download it", "download", primary=True), button("Delete it", "forget")]
        return Screen([heading("Your data"), block(words)], [buttons])

    async def download(self, request: Request) -> Screen:
        member = request.member
        data: dict[str, Any] = member._asdict() | await self._store.records.of(member)
        times = await self._store.records.answer_times(member)
        data["quizzes"] = [_quiz_record(quiz, times) for quiz in await self._store.quizzes.all(member)]
        data["reviews"] = [
            {"quiz": miss.quiz, "number": miss.gap + 1, "times reviewed": miss.turn, "due": miss.due.isoformat()}
            for miss in await self._store.reviews.misses(member)
        ]
        file = File("my-clozebot-data.json", json.dumps(data, indent=1, ensure_ascii=False).encode())
        return Screen([block("This is your data in this workspace.")], [[MENU]], files=[file])

    async def confirm(self, request: Request) -> Screen:
        buttons = [button("Yes, delete my data here", "forget", "here")]
        if len(set(await self._store.members.everywhere(request.member)) - {request.member}):
            buttons.append(button("Yes, in all my workspaces", "forget", "everywhere"))
        words = "This deletes your answers, scores, reviews, drafts and the agent's memory of you. It cannot be undone."
        rest = note("Teachers will no longer see your results. A test that you posted stays with its class.")
        return Screen([heading("Delete your data?"), block(words), rest], [[*buttons, button("No", "mydata")]])

    async def delete(self, request: Request, *, everywhere: bool) -> Screen:
        members = await self._store.members.everywhere(request.member) if everywhere else [request.member]
        for member in members:
            # Or deleting would be the way to start a test again, and to be a stranger to the homework check.
            if any(quiz.stage is Stage.OPEN_TEST for quiz in await self._store.quizzes.all(member)):
                raise InputError(
                    "You have begun a test that is still open, so nothing was deleted. "
                    "Try again when it has closed, or ask a teacher to remove you now."
                )
        await self.erase(members)
        return Screen([block("Your data is deleted. Messages in the chat itself are not mine to delete.")], [[MENU]])

    async def erase(self, members: Sequence[Member]) -> None:
        for member in members:
            await self._jobs.cancel_for(member)  # or its result would be stored afterwards
        await self._store.erasure.delete_members(members)


def _quiz_record(quiz: Quiz, times: dict[tuple[str, int], str]) -> dict[str, Any]:
    answers = []
    for gap, choice in sorted(quiz.choices.items()):
        item = quiz.test.gaps[gap]
        grade = {"right": quiz.is_right(gap), "counts": gap in quiz.counted} if quiz.gives_feedback else {}
        answers.append({"number": gap + 1, "chose": item.options[choice], **grade, "at": times.get((quiz.id, gap))})
    return {
        "quiz": quiz.id,
        "test": quiz.test_id,
        "title": name_of(quiz.test),
        "retry": quiz.is_retry,
        "shown to teachers": not (quiz.is_private or quiz.is_retry),
        "answers": answers,
    }
