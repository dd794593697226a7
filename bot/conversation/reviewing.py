"""Asking missed items again when they are due, and reminding those who want it."""

from dataclasses import replace
from datetime import timedelta

from clozebot.bot.classroom.quiz import Quiz, shuffled_orders
from clozebot.bot.classroom.review import reviewed
from clozebot.bot.conversation import quiz_screens
from clozebot.bot.conversation.passage_view import PAGE_CHARACTERS, PassageView
from clozebot.bot.conversation.refusals import found, not_yours
from clozebot.bot.conversation.requests import Request, Tell
from clozebot.bot.conversation.screens import Button, Screen, block, button, note, with_opening
from clozebot.bot.store import Store
from clozebot.bot.store.reviews import Miss
from clozebot.tools.formats.plain_text import plural

_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


class Reviewing:
    def __init__(self, store: Store) -> None:
        self._store, self._reviews = store, store.reviews

    async def next(self, request: Request) -> Screen:
        if not (due := await self._reviews.due(request.member)):
            return await self._at_rest(request)
        miss = due[0]
        quiz = await self._as_asked(request, miss, miss.turn, due)
        view = PassageView(quiz.test, quiz.hidden, miss.gap)
        options, letters = quiz_screens.choices(quiz, miss.gap, "recall", miss.quiz, miss.gap, miss.turn)
        passage = view.paragraphs(view.excerpts.around(miss.gap, PAGE_CHARACTERS))
        blocks = [quiz_screens.titled(quiz, f"Review, {len(due)} to go"), *passage, options]
        return Screen(blocks, [letters, await self._reminder_buttons(request)])

    async def answer(self, request: Request, quiz_id: str, gap: int, turn: int, slot: int) -> Screen:
        miss, due = await self._miss(request, quiz_id, gap)
        quiz = await self._as_asked(request, miss, turn, due)
        choice = found(quiz.choice_in(gap, slot))
        if miss in due and miss.turn == turn:
            is_right = quiz.test.gaps[gap].accepts(choice)
            memory = reviewed(miss.card, miss.missed_at, self._store.now(), is_right=is_right)
            await self._reviews.record(miss, choice, memory)
            miss, due = await self._miss(request, quiz_id, gap)  # since another press may have been committed first
        if miss.turn != turn + 1 or miss.choice is None:
            raise not_yours()
        blocks = quiz_screens.verdict(replace(quiz, choices={gap: miss.choice}), gap, choice)
        blocks.append(note(f"It comes back {self._when(miss)}."))
        return Screen(blocks, [[button("Next item" if due else "Finish", "review", primary=True)]])

    async def set_reminders(self, request: Request, *, are_wanted: bool) -> Screen:
        await self._store.members.set_reminder(request.member, self._store.now() + _DAY if are_wanted else None)
        words = "Reminders are on: at most one direct message a day, at about this time, when new items are due."
        return with_opening(await self.next(request), note(words if are_wanted else "Reminders are off."))

    async def remind(self, platform: str, command_prefix: str, tell: Tell) -> None:
        """An item is mentioned once, so that someone who has stopped is left alone."""
        for member, moment in await self._store.members.take_reminders(platform):
            due = await self._reviews.due(member)
            latest = moment + (self._store.now() - moment) // _DAY * _DAY  # later, if the bot was stopped for days
            if any(moment - _DAY < miss.due <= latest for miss in due):
                words = f"You have {plural(len(due), 'item')} to review. "
                words += f"Use {command_prefix}review where you took the quiz. You can stop these reminders there too."
                await tell(member, Screen([block(words)]))

    async def _at_rest(self, request: Request) -> Screen:
        if misses := await self._reviews.misses(request.member):
            words = f"Nothing is due now. The next of your {plural(len(misses), 'missed item')} comes back "
            words += f"{self._when(misses[0])}."
        else:
            words = "Nothing to review. An item that you miss comes back here a day later."
        return Screen([block(words)], [[quiz_screens.PRACTICE, *await self._reminder_buttons(request)]])

    async def _reminder_buttons(self, request: Request) -> list[Button]:
        if request.tell is None:
            return []
        are_on = await self._store.members.wants_reminders(request.member)
        return [button("Stop reminders" if are_on else "Remind me", "reminders", int(not are_on))]

    async def _miss(self, request: Request, quiz_id: str, gap: int) -> tuple[Miss, list[Miss]]:
        """That miss, and all that are due."""
        misses, now = await self._reviews.misses(request.member), self._store.now()
        miss = found(next((miss for miss in misses if (miss.quiz, miss.gap) == (quiz_id, gap)), None))
        return miss, [miss for miss in misses if miss.due <= now]

    async def _as_asked(self, request: Request, miss: Miss, turn: int, due: list[Miss]) -> Quiz:
        """With the options in a new order, and no key in view that is still to be asked."""
        quiz = found(await self._store.quizzes.get(request.member, miss.quiz))
        if not quiz.gives_feedback:
            raise not_yours()
        open_gaps = {miss.gap, *(other.gap for other in due if other.quiz == miss.quiz)}
        orders = shuffled_orders(quiz.test, f"{miss.quiz} {miss.gap} {turn}")
        return replace(quiz, asked=tuple(open_gaps), choices={}, orders=orders)

    def _when(self, miss: Miss) -> str:
        hours = max(round((miss.due - self._store.now()) / _HOUR), 1)
        return f"in {plural(round(hours / 24), 'day') if hours >= 24 else plural(hours, 'hour')}"
