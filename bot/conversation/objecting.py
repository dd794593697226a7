"""A student's report of an item to its author."""

from clozebot.bot.classroom.quiz import Quiz
from clozebot.bot.classroom.typed_text import one_line
from clozebot.bot.conversation import quiz_screens
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.quizzing import explainable
from clozebot.bot.conversation.refusals import found, not_yours
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import Field, FieldKind, Form, Screen, asking_for, block
from clozebot.bot.store import Store
from clozebot.tools.errors import InputError

_COMMENT_CHARACTERS = 300


class Objecting:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def form(self, request: Request, quiz_id: str, gap: int) -> Screen:
        quiz = await self._quiz(request, quiz_id, gap)
        field = Field("comment", f"What is wrong? (sent {_signed(quiz)})", FieldKind.LINE)
        form = Form(f"Report item {gap + 1}", f"object:{quiz_id}:{gap}", [field])
        shown = "only your words" if quiz.is_private else "your name, your answer and your words"
        return asking_for(form, f"Your teacher will see {shown}.")

    async def send(self, request: Request, quiz_id: str, gap: int, comment: str) -> Screen:
        quiz = await self._quiz(request, quiz_id, gap)
        comment = one_line(comment)
        if len(comment) > _COMMENT_CHARACTERS:
            raise InputError(f"Say it in at most {_COMMENT_CHARACTERS} characters.")
        author = await self._store.objections.add(request.member, quiz.test_id, gap, comment)
        if author and request.tell:
            words = f"A student has reported item {gap + 1} of “{name_of(quiz.test)}”. "
            await request.tell(author, Screen([block(f"{words}{request.command_prefix}help in the class shows it.")]))
        words = (
            f"Item {gap + 1} is reported, {_signed(quiz)}. If your teacher regrades it, your score changes by itself."
        )
        return Screen([block(words)], [[quiz_screens.go_on(quiz)]])

    async def _quiz(self, request: Request, quiz_id: str, gap: int) -> Quiz:
        quiz = explainable(found(await self._store.quizzes.get(request.member, quiz_id)), gap)
        if quiz.terms is None:
            raise not_yours()
        return quiz


def _signed(quiz: Quiz) -> str:
    return "without your name" if quiz.is_private else "with your name"
