"""Choosing a starter test near the student's level, and showing their progress."""

from clozebot.bot.classroom.levels import stepped, suited_level
from clozebot.bot.classroom.results import Tally
from clozebot.bot.conversation import quiz_screens
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import Screen, block, button, heading, note, strong, with_opening
from clozebot.bot.library import LEVELS, StarterTest, starter_tests
from clozebot.bot.store import Store
from clozebot.bot.store.progress import RECENT_DAYS
from clozebot.tools.errors import InputError
from clozebot.tools.formats.plain_text import plural

_STEPS = {"easier": -1, "harder": 1}


class Practising:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def practice(self, request: Request, level: str = "") -> Screen:
        """With no level, an unseen passage near the member's own, or the choice of levels if that is not known yet."""
        level = await self._step(request, _STEPS[level]) if level in _STEPS else level.upper()
        if level and level not in LEVELS:
            raise InputError(f"The levels are {', '.join(LEVELS)}.")
        begun = await self._store.progress.starters(request.member)
        left = [test for test in starter_tests() if not begun.get(test.id)]
        if not left:
            done = block("You have finished the whole starter library. Bring a passage of your own!")
            return Screen([done], [[button("Make a test", "make", primary=True)]])
        if test := next((test for test in left if test.level == level), None):
            return await self._start(request, test)
        if not level and (own := await self._suited_level(request)):
            test = min(left, key=lambda test: (test.id in begun, _distance(test.level, own)))
            remark = f"{test.level}, chosen from your results. {request.command_prefix}practice takes a level too."
            return with_opening(await self._start(request, test), note(remark))
        counts = {name: count for name in LEVELS if (count := sum(test.level == name for test in left))}
        passages = ", ".join(f"{count} at {name}" for name, count in counts.items())
        return Screen(
            [
                heading(f"You have finished {level}. Choose another level" if level else "Choose a level"),
                block(f"A2 is the easiest and C1 the hardest. Passages left: {passages}."),
                note("The starter passages are model-written."),
            ],
            [[button(name, "practice", name) for name in counts]],
        )

    async def stats(self, request: Request) -> Screen:
        stats = await self._store.progress.stats(request.member)
        held = [note(f"Not counted until the close: {plural(stats.held, 'test')}.")] if stats.held else []
        if not stats.first_answers:
            return Screen(held or [block("You have not answered a question yet.")], [[quiz_screens.PRACTICE]])
        total = Tally(*map(sum, zip(*stats.first_answers.values(), strict=True)))
        lines = [
            f"Quizzes finished: {stats.finished}",
            f"Right the first time: {total}",
            f"Misses put right in a retry: {stats.put_right}",
        ]
        if level := await self._suited_level(request):
            lines.append(f"Your practice level: {level}")
        by_type = []
        for label, tally in stats.first_answers.items():
            recent = stats.recent_answers.get(label, tally)
            by_type.append(f"\n{label}: {tally}" + f"; in the last {RECENT_DAYS} days {recent}" * (recent != tally))
        blocks = [heading("Your stats"), block("\n".join(lines)), block(strong("By type of question"), *by_type), *held]
        return Screen(blocks, [[quiz_screens.PRACTICE, button("Review", "review")]])

    async def _start(self, request: Request, test: StarterTest) -> Screen:
        stored = await self._store.tests.add_starter(test, test.level)
        return quiz_screens.next_screen(await self._store.quizzes.start(request.member, stored))

    async def _suited_level(self, request: Request) -> str | None:
        return suited_level(await self._store.progress.level_results(request.member), LEVELS)

    async def _step(self, request: Request, step: int) -> str:
        """The level next to that of the member's latest starter test, or next to B1."""
        quiz = await self._store.quizzes.latest_starter(request.member)
        last = next((test.level for test in starter_tests() if quiz and test.id == quiz.test.id), LEVELS[1])
        return stepped(last, step, LEVELS)


def _distance(level: str, own: str) -> float:
    """The easier neighbour comes before the harder."""
    return abs(LEVELS.index(level) - LEVELS.index(own) + 0.1)
