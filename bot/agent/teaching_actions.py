"""The agent's tools for teachers. Their screens hold names, scores and keys, so the model hears nothing of them."""

from typing import Annotated, Literal

from langchain.tools import ToolRuntime, tool
from pydantic import Field

from clozebot.bot.agent.arguments import given, text
from clozebot.bot.agent.turn import Turn
from clozebot.bot.conversation.requests import Command, Submit

_Number = Annotated[int, Field(description="The item's number")]
_NEEDS_A_PRESS = "Not done yet. The teacher has to press the button."


@tool
async def edit_item(
    runtime: ToolRuntime[Turn],
    number: _Number,
    option: Annotated[str | None, text("The option to replace: its word or its letter")] = "none",
    replacement: Annotated[str | None, text("The new word, if the user gave one")] = "none",
) -> str:
    """Change one option of a test's item, or show the item with a button that drops it."""
    turn = await runtime.context.with_test_open()
    change = given(option) and f"{given(option)} = {given(replacement)}"
    return await turn.do(Command("edit", f"{number} {change}"))


@tool
async def add_gap(runtime: ToolRuntime[Turn], word: str) -> str:
    """Add a gap for a word of the passage to a test."""
    turn = runtime.context
    return await turn.do(Submit(f"add:{(await turn.find('test')).id}", {"word": word}))


@tool
async def import_test(runtime: ToolRuntime[Turn]) -> str:
    """Save the test that the teacher pasted, so that it can be posted or exported."""
    turn = runtime.context
    shown = await turn.press("import", (await turn.find("pasted test")).id)
    turn.picked = None
    return shown


@tool
async def export_test(runtime: ToolRuntime[Turn], to: Literal["pdf", "docx", "moodle", "canvas", "anki"]) -> str:
    """Give a test as files: to print (pdf), for Word (docx), or for another system."""
    turn = runtime.context
    return await turn.press("export", (await turn.find("test")).id, to)


@tool
async def open_test(runtime: ToolRuntime[Turn], to: Literal["read", "undo", "copy", "share", "delete"] = "read") -> str:
    """Show a test's draft and hard words, or the button that undoes an edit, or copies, shares or deletes it."""
    turn = runtime.context
    test = await turn.find("test")
    if to in ("share", "delete"):
        await turn.press("more" if to == "share" else "delete", test.id)
    else:
        await turn.press("draft", test.id, 0)
    return "Shown to the user." if to == "read" else _NEEDS_A_PRESS


@tool
async def search_library(runtime: ToolRuntime[Turn], words: Annotated[str | None, text("What to look for")]) -> str:
    """Find a test among the teacher's own and their colleagues'."""
    return await runtime.context.do(Command("library", given(words)))


@tool
async def show_report(
    runtime: ToolRuntime[Turn], part: Literal["any", "students", "items", "chart", "csv"] = "any"
) -> str:
    """Show how the class did, who has not finished and what to reteach. It has a button that closes a test."""
    return await runtime.context.do(Command("report", given(part)))


@tool
async def regrade_item(
    runtime: ToolRuntime[Turn],
    number: _Number,
    option: Annotated[str | None, text("The option to accept too: its word or its letter")] = "none",
) -> str:
    """Accept another answer to an item of a posted test, or void the item. The teacher then confirms."""
    await runtime.context.do(Command("regrade", f"{number} {given(option)}"))
    return _NEEDS_A_PRESS


TEACHING_ACTIONS = [edit_item, add_gap, import_test, export_test, open_test, search_library, show_report, regrade_item]
