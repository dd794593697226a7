"""The LLM judge's cached votes, which quote passages. In chat each member has a folder of their own."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from clozebot.bot.classroom.people import Member
from clozebot.bot.settings import VERDICTS_FOLDER

KEPT_DAYS = 30


class Verdicts:
    """Its methods that delete block."""

    def __init__(self, database: Path) -> None:
        self.folder = database.with_name(VERDICTS_FOLDER)

    def folder_of(self, member: Member) -> Path:
        return self.folder / hashlib.sha256(json.dumps(member).encode()).hexdigest()[:16]

    def delete(self, member: Member, days_of_use: set[date]) -> None:
        """Loose files name no owner, so those from the days when this member used the LLM go too."""
        shutil.rmtree(self.folder_of(member), ignore_errors=True)
        _delete(self.folder.glob("*.*"), days_of_use.__contains__)

    def expire(self, today: date) -> None:
        _delete(self.folder.rglob("*.*"), lambda written: written < today - timedelta(KEPT_DAYS))


def _delete(paths: Iterable[Path], is_to_go: Callable[[date], bool]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if is_to_go(datetime.fromtimestamp(path.stat().st_mtime, UTC).date()):
                path.unlink()
