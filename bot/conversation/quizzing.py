"""Starting, answering and resuming quizzes."""

from clozebot.bot.classroom.quiz import Quiz, Stage, shuffled_orders
from clozebot.bot.conversation import quiz_screens
from clozebot.bot.conversation.refusals import found, not_yours
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.roles import Roles
from clozebot.bot.conversation.screens import Screen, block, button, note, with_opening
from clozebot.bot.store import Store
from clozebot.bot.store.tests import StoredTest
from clozebot.tools.errors import InputError


class Quizzing:
    def __init__(self, store: Store, roles: Roles) -> None:
        self._store, self._quizzes, self._roles = store, store.quizzes, roles

    async def start(self, request: Request, test_id: str) -> Screen:
        stored = found(await self._store.tests.get(request.member, test_id, with_shared=True))
        if not (stored.is_mine or stored.terms or await self._roles.is_teacher(request)):
            raise not_yours()
        if quiz := await self._quizzes.first_attempt(request.member, stored.id):
            return quiz_screens.next_screen(quiz)
        is_homework = stored.terms is not None and not stored.is_mine
        if stored.terms and stored.terms.is_closed(self._store.now()):
            return Screen([block(stored.terms.in_words(self._store.now()))], [[quiz_screens.PRACTICE]])
        if is_homework:
            if await self._would_show_an_open_test(request, stored):
                return quiz_screens.paused()
            await self._join_class(request, stored)
        quiz = await self._quizzes.start(request.member, stored, shuffled_orders(stored.test) if is_homework else None)
        return quiz_screens.next_screen(quiz)

    async def _would_show_an_open_test(self, request: Request, stored: StoredTest) -> bool:
        """Of several tests on one passage a student takes one, since each shows the words that the others hide."""
        begun = await self._store.tests.open_twins(request.member, stored.id)
        return any(begun) if stored.terms and stored.terms.is_test else bool(begun)

    async def _join_class(self, request: Request, stored: StoredTest) -> None:
        if await self._store.members.opened_test(request.member) and not await self._roles.is_teacher(request):
            await self._store.teachers.remove(request.member)  # a former admin, whom reports would pass over
        channels = await self._store.assignments.channels(stored.id)
        is_here = request.channel is not None and request.channel.id in channels
        channel = request.channel.id if request.channel and is_here else min(channels)
        await self._store.students.add(request.member, request.name, channel)

    async def resume(self, request: Request) -> Screen:
        if quiz := await self._quizzes.unfinished(request.member):
            return quiz_screens.next_screen(quiz)
        return Screen([block("You have no unfinished quiz.")], [[button("Practice", "practice", primary=True)]])

    async def next(self, request: Request, quiz_id: str, page: int | None = None) -> Screen:
        return quiz_screens.next_screen(await self._get(request, quiz_id), page)

    async def answer(self, request: Request, quiz_id: str, gap: int, slot: int) -> Screen:
        """Only the current gap takes an answer, so the first one counts and none can be given ahead."""
        quiz = await self._get(request, quiz_id)
        choice, is_current = found(quiz.choice_in(gap, slot)), gap == quiz.current
        if is_current:
            await self._quizzes.record(quiz, gap, choice)
            quiz = await self._get(request, quiz_id)  # since another press may have been committed first
        if gap in quiz.choices and quiz.gives_feedback:
            return quiz_screens.feedback(quiz, gap, choice)
        if gap in quiz.choices and quiz.stage is Stage.OPEN_TEST:
            remark = "Saved" if quiz.choices[gap] == choice else "The first answer counts"
            saved = note(f"{remark}: ({gap + 1}) {quiz.option_in_words(gap, quiz.choices[gap])}.")
            return with_opening(quiz_screens.next_screen(quiz), saved)
        if quiz.current is None:
            return with_opening(quiz_screens.next_screen(quiz), note("That answer came too late to count."))
        raise not_yours()

    async def retry(self, request: Request, quiz_id: str) -> Screen:
        quiz = await self._get(request, quiz_id)
        if quiz.gives_feedback and quiz.current is None and quiz.misses:
            quiz = await self._quizzes.retry(request.member, quiz)
        return quiz_screens.next_screen(quiz)

    async def why(self, request: Request, quiz_id: str, gap: int) -> Screen:
        return quiz_screens.explanation(explainable(await self._get(request, quiz_id), gap), gap)

    async def why_in_latest(self, request: Request, number: int | None) -> Screen:
        """With no number, the latest miss."""
        quiz = await self._quizzes.latest(request.member)
        if number is None and quiz and quiz.gives_feedback and not quiz.misses:
            raise InputError("You have no miss in your latest quiz. Give a question's number to see its clue.")
        gap = number - 1 if number is not None else quiz.misses[-1] if quiz and quiz.gives_feedback else 0
        return quiz_screens.explanation(explainable(quiz, gap), gap)

    async def _get(self, request: Request, quiz_id: str) -> Quiz:
        return found(await self._quizzes.get(request.member, quiz_id))


def explainable(quiz: Quiz | None, gap: int) -> Quiz:
    """The quiz, if its student may know about this gap. Raises InputError."""
    if quiz and not quiz.gives_feedback:
        raise InputError("The answers are held until the test has closed.")
    if quiz is None or gap not in quiz.choices:
        raise InputError("I can only explain a question that you have answered, in your latest quiz here.")
    return quiz
