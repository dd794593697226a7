"""A test as files for paper or another system."""

import asyncio

from clozebot.bot.conversation.passage_view import name_of
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import File, Screen, block, button, heading
from clozebot.bot.conversation.teaching import draft_screens
from clozebot.bot.conversation.teaching.desk import WAS_VOIDED, Desk
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.tools.errors import InputError
from clozebot.tools.export import FORMATS
from clozebot.tools.formats.plain_text import listed

_LABELS = {"pdf": "PDF", "docx": "Word", "moodle": "Moodle", "canvas": "Canvas", "anki": "Anki"}


class Exporting:
    def __init__(self, tools: Toolbox, desk: Desk) -> None:
        self._tools, self._desk = tools, desk

    async def export(self, request: Request, test_id: str, to: str) -> Screen:
        """With no format, the choice of them."""
        stored = await self._desk.find(request, test_id)
        to = next((name for name, label in _LABELS.items() if to.lower() == label.lower()), to.lower())
        title = heading(f"Export: {name_of(stored.test)}")
        formats = [button(_LABELS.get(name, name), "export", stored.id, name) for name in FORMATS if name != to]
        rows = [formats, [draft_screens.back(stored)]]
        if not to:
            return Screen([title, block("PDF and Word give worksheets A and B, with the key in a file apart.")], rows)
        if to not in FORMATS:
            raise InputError(f"The formats are {', '.join(FORMATS)}.")
        files = await asyncio.to_thread(self._tools.export, [stored.test], to)
        lines = [f"{file.name}: {'holds the answers' if file.is_key else 'for students'}" for file in files]
        if void := [f"({n})" for n, item in enumerate(stored.test.gaps, 1) if WAS_VOIDED in item.doubts]:
            lines.append(
                f"Voided for its class, but still in these files: {listed(void)}. Edit the test to drop a gap."
            )
        return Screen([title, block("\n".join(lines))], rows, files=[File(file.name, file.content) for file in files])
