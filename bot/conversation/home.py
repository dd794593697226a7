"""The first screen, which is also the help, and the screens that lead to it."""

from clozebot.bot.classroom.dates import due_with_zone
from clozebot.bot.conversation.commands import COMMANDS
from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import Block, Screen, as_lines, block, button, heading, in_rows, strong
from clozebot.bot.store import Store
from clozebot.bot.store.orders import Order
from clozebot.tools.formats.plain_text import plural


async def home(store: Store, request: Request, *, is_brief: bool = False) -> Screen:
    """`is_brief` leaves out the help, for use under an answer."""
    blocks, unfinished = [] if is_brief else _help(request), []
    if quiz := await store.quizzes.unfinished(request.member):
        blocks.append(block(f"You have answered {len(quiz.choices)} of {len(quiz.asked)} in “{name_of(quiz.test)}”."))
        unfinished.append(button("Resume", "next", quiz.id, primary=True))
    waiting = await store.assignments.waiting_for(request.member, request.channel.id if request.channel else "")
    if posted := waiting and await store.tests.get(request.member, waiting):
        due_at = f", due {due_with_zone(posted.terms.due)}" if posted.terms and posted.terms.due else ""
        blocks.append(block(f"Your class has “{name_of(posted.test)}”{due_at}."))
        unfinished.append(button("Start it", "start", posted.id, primary=not quiz))
    if order := await store.orders.unfilled(request.member):
        blocks.append(block(f"Your test from “{name_of(order.passage)}” is not made yet."))
        unfinished.append(button("Finish making it", "generate", order.id, order.gaps or 0))
    if due := await store.reviews.due(request.member):
        blocks.append(block(f"You have {plural(len(due), 'item')} to review."))
        unfinished.append(button("Review", "review"))
    if reported := await store.objections.unread(request.member):
        blocks.append(block("A student has reported an item of yours."))
        unfinished.append(button("See the reported item", "result", *reported))
    if check_id := await store.checks.newest_id(request.member):
        unfinished.append(button("My last checked test", "checked", check_id, 0))
    menu = [
        button("Practice", "practice", primary=not (quiz or posted)),
        button("Make a test", "make"),
        button("Tests", "tests"),
        button("My stats", "stats"),
    ]
    return Screen(blocks, [*in_rows(unfinished), menu])


def _help(request: Request) -> list[Block]:
    def listing(*, for_teachers: bool) -> Block:
        return as_lines(
            block(strong(f"{request.command_prefix}{info.usage}"), f"  {info.summary}")
            for info in COMMANDS
            if info.is_for_teachers is for_teachers
        )

    return [
        heading("clozebot"),
        block("I turn an English passage into a quiz whose gaps need the whole passage. Paste one, or practise."),
        listing(for_teachers=False),
        heading("For teachers"),
        listing(for_teachers=True),
    ]


def doorway(mention_id: str | None = None) -> Screen:
    """For a channel: it holds nothing of anyone's, and its button opens the presser's own first screen."""
    if mention_id:
        return Screen(
            [block("Press Open, and I will answer you privately.")],
            [[button("Open", "asked", mention_id, primary=True)]],
        )
    return Screen([block("Press Open for your own private menu.")], [[button("Open", "help", primary=True)]])


def undelivered(screen: Screen, command_prefix: str) -> Screen:
    """For a direct message, when the way back to a request has expired."""
    advice = (
        "I could not show this where you asked, but nothing is lost. "
        f"There, {command_prefix}tests lists your tests and {command_prefix}help has anything unfinished."
    )
    return Screen([screen.blocks[0], block(advice)])


def interrupted(order: Order, command_prefix: str) -> Screen:
    """For a direct message. It has no button, since that may be another workspace than the order's."""
    return Screen(
        [
            block(f"I was restarted while making your test from “{name_of(order.passage)}”. The passage is kept."),
            block(f"Use {command_prefix}help where you asked for it, and press “Finish making it”."),
        ]
    )
