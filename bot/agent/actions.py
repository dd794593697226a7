"""The agent's tools. Each presses a button for the user, and tells the model as little as it needs."""

from contextlib import suppress
from typing import Annotated, Literal

from langchain.tools import BaseTool, ToolRuntime, tool
from pydantic import Field, WithJsonSchema

from clozebot.bot.agent.arguments import given, text, whole_number
from clozebot.bot.agent.teaching_actions import TEACHING_ACTIONS
from clozebot.bot.agent.turn import ID_CHARACTERS, Turn
from clozebot.bot.conversation.quizzing import explainable
from clozebot.bot.conversation.refusals import found
from clozebot.bot.conversation.requests import Command, Submit
from clozebot.bot.conversation.screens import Kind
from clozebot.bot.conversation.teaching.assigning import channel_for_post
from clozebot.tools.cloze import Level
from clozebot.tools.errors import ClozebotError
from clozebot.tools.formats.findings import summary
from clozebot.tools.formats.plain_text import describe
from clozebot.tools.generate.wishes import LEVELS

_LEVEL = WithJsonSchema({"type": "string", "enum": ["any", *LEVELS], "description": "any if the user named no level"})


@tool
async def generate_cloze(
    runtime: ToolRuntime[Turn],
    count: Annotated[int | None, whole_number("0 if the user gave no number")] = 0,
    level: Annotated[Literal["any", Level] | None, _LEVEL] = "any",
    words: Annotated[str | None, text("Words that the user wants tested, with commas between them")] = "none",
    options: Annotated[int | None, whole_number("Options for each gap, or 0 if the user did not say")] = 0,
    exam_mix: Annotated[bool, Field(description="Only if the user asks for grammar or exam-like items too")] = False,
) -> str:
    """Make a test (a quiz, gaps, items, questions) from the user's text."""
    turn = runtime.context
    order_id = await _order(turn)
    recipe = {"level": given(level), "words": given(words), "mix": "exam" * exam_mix}
    recipe |= {"count": str(count or ""), "options": str(options or "")}
    await turn.do(Submit(f"recipe:{order_id}", recipe))
    turn.picked = None
    made = found(await turn.store.tests.get(turn.request.member, order_id))
    return f"Made test {made.id[:ID_CHARACTERS]}. {describe(made.test)}"


@tool
async def assess_passage(runtime: ToolRuntime[Turn]) -> str:
    """Tell whether the user's text is suitable for a test, and which part of it is best."""
    return await runtime.context.press("assess", await _order(runtime.context))


@tool
async def judge_item(runtime: ToolRuntime[Turn]) -> str:
    """Judge whether a test's items are good: their type, which need the whole passage, which have two answers."""
    return await _check(runtime.context, "judge")


@tool
async def solve_item(
    runtime: ToolRuntime[Turn],
    use_ngrams: Annotated[bool, Field(description="Only if the user asks for n-grams")] = False,
) -> str:
    """Find the answers to a test, or tell whether its answer key is right."""
    return await _check(runtime.context, "ngram" if use_ngrams else "solve")


@tool
async def post_test(
    runtime: ToolRuntime[Turn],
    due: Annotated[str | None, text("The day named, and any time, in English, such as Friday 18:00")] = "none",
    hold_feedback: Annotated[bool, Field(description="Only for a real test, with results after the close")] = False,
) -> str:
    """Post a test to the class, as homework. The teacher then confirms."""
    turn = runtime.context
    test = await turn.find("test")
    channel_for_post(turn.request)
    await turn.conversation.roles.require_teacher(turn.request)
    terms = await turn.conversation.assigning.terms_for(turn.request, given(due), is_test=hold_feedback)
    await turn.press("draft", test.id, terms, 0)
    return "Not posted yet. The teacher has to read the draft and press its Post button."


@tool
async def practice(
    runtime: ToolRuntime[Turn], level: Literal["any", "easier", "harder", "A2", "B1", "B2", "C1"] = "any"
) -> str:
    """Start a new practice quiz for the user."""
    return await runtime.context.press("practice", "" if level == "any" else level)


@tool
async def explain_answer(
    runtime: ToolRuntime[Turn], number: Annotated[int, Field(description="The question's number")]
) -> str:
    """Explain a question of the user's quiz, such as why an answer was wrong."""
    turn, gap = runtime.context, number - 1
    quiz = explainable(await turn.store.quizzes.latest(turn.request.member), gap)
    await turn.press("why", quiz.id, gap)
    # The screen keeps unanswered gaps blank. Its verdict and its note hold the score, so they stay behind.
    shown = [block.text for block in found(turn.screen).blocks if block.kind in (Kind.BODY, Kind.QUOTE)]
    item = quiz.test.gaps[gap]
    return "\n".join([f"Options: {', '.join(item.options)}. Right answer: {item.key}.", *shown])


def _opens(command: str, name: str, description: str) -> BaseTool:
    """A tool of its own for each screen, since a small model seldom finds one among another tool's arguments."""

    async def open_screen(runtime: ToolRuntime[Turn]) -> str:
        return await runtime.context.do(Command(command))

    return tool(name, description=description)(open_screen)


@tool
async def pick(runtime: ToolRuntime[Turn], id: str) -> str:
    """Make the next tool work on an older passage or test, instead of the newest."""
    await runtime.context.pick(id)
    return "Picked."


async def _order(turn: Turn) -> str:
    """The id of the passage that is meant, which may be a test's."""
    source = await turn.find("passage", "test")
    if source.kind == "passage":
        return source.id
    stored = found(await turn.store.tests.get(turn.request.member, source.id))
    return (await turn.conversation.making.order_again(turn.request, stored.test)).id


async def _check(turn: Turn, task: str) -> str:
    source = await turn.find("pasted test", "test")
    check_id = source.id
    if source.kind == "test":
        check_id = (await turn.conversation.checking.add_draft(turn.request, source.id)).id
    await turn.press(task, check_id)
    result = found(await turn.store.checks.get(turn.request.member, check_id)).result
    # A file's own ids are its text too.
    return summary([test.model_copy(update={"id": f"test {n}"}) for n, test in enumerate(result or [], 1)])


async def useful_actions(turn: Turn) -> list[BaseTool]:
    """Fewer tools make for fewer wrong choices. This is no guard: each tool checks for itself."""
    things = await turn.store.recent.things(turn.request.member)
    kinds = {thing.kind for thing in things}
    has_quiz = await turn.store.quizzes.latest(turn.request.member) is not None
    is_teacher = False
    with suppress(ClozebotError):
        is_teacher = await turn.conversation.roles.is_teacher(turn.request)
    is_useful = {action.name: is_teacher for action in TEACHING_ACTIONS} | {
        "list_students": is_teacher,
        "import_test": is_teacher and "pasted test" in kinds,
        **dict.fromkeys(("edit_item", "add_gap", "export_test", "open_test"), is_teacher and bool(kinds)),
        assess_passage.name: "passage" in kinds,
        "review_misses": has_quiz,
        generate_cloze.name: bool(kinds - {"pasted test"}),
        judge_item.name: bool(kinds),
        solve_item.name: bool(kinds - {"passage"}),
        post_test.name: bool(kinds - {"pasted test"}),
        pick.name: len(things) > 1,
        explain_answer.name: has_quiz,
        "resume_quiz": has_quiz,
    }
    return [action for action in ACTIONS if is_useful.get(action.name, True)]


ACTIONS = [
    generate_cloze,
    judge_item,
    solve_item,
    post_test,
    practice,
    explain_answer,
    pick,
    assess_passage,
    *TEACHING_ACTIONS,
    _opens("review", "review_misses", "Ask the user's missed items again, or show the button for reminders."),
    _opens("mydata", "show_my_data", "Show the buttons that download or delete the user's own data."),
    _opens("students", "list_students", "List the students, with buttons that remove one and their data."),
    _opens("resume", "resume_quiz", "Go on with the user's unfinished quiz."),
    _opens("stats", "show_stats", "Show the user's scores and progress."),
    _opens("tests", "list_tests", "List the user's tests and homework."),
    _opens("teachers", "list_teachers", "List the teachers."),
    _opens("usage", "show_usage", "Show how many LLM tokens were spent."),
    _opens("help", "show_help", "Show the commands."),
]
