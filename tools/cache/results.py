"""Finished results, in a folder of bounded size and age."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from clozebot.tools.cache.files import CacheFile, digest
from clozebot.tools.cache.version import code_version

FOLDER = "results"
KEPT_SECONDS = 30 * 86_400
MAX_BYTES = 32 * 2**20
_BLOCK_BYTES = 4096  # what the smallest file takes on disk
# The caller's folder may have had a `results` of its own.
_OUR_NAMES = re.compile(r"[0-9a-f]{64}\.json|tmp\w{8}\.part")
_SEALED = TypeAdapter(tuple[str, str])


class CachedResult[T]:
    """`identity` is whatever changes the result, apart from the code. With no `cache` folder, nothing is kept."""

    def __init__(self, cache: Path | None, form: TypeAdapter[T], *identity: object) -> None:
        self._key, self._form = digest(code_version(), *identity) if cache else "", form
        self._file = CacheFile(Path(cache, FOLDER) if cache else None, self._key, _SEALED)

    def load(self) -> T | None:
        """None if it is missing, damaged or expired."""
        if not (self._file.path and (found := self._file.load())):
            return None
        seal, content = found
        with suppress(OSError, ValidationError):
            # One changed digit would still parse, and mark a right answer wrong.
            if seal == digest(self._key, content) and not _is_expired(self._file.path.stat().st_mtime):
                return self._form.validate_json(content)
        return None

    def save(self, result: T) -> None:
        if self._file.path:
            content = self._form.dump_json(result).decode()
            with suppress(OSError):
                _make_room(self._file.path.parent, len(content.encode()))
            self._file.save((digest(self._key, content), content))

    def get(self, work: Callable[[], T]) -> T:
        """What is kept, or else what `work` gives."""
        if (result := self.load()) is None:
            self.save(result := work())
        return result


def _is_expired(written: float) -> bool:
    return time.time() - written > KEPT_SECONDS


def _make_room(folder: Path, needed_bytes: int) -> None:
    """Delete what has expired, and then the oldest. Another process may be doing the same."""
    files = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            if _OUR_NAMES.fullmatch(path.name):
                status = path.stat()
                files.append((status.st_mtime, max(status.st_size, _BLOCK_BYTES), path))
    total_bytes = max(needed_bytes, _BLOCK_BYTES)
    for written, size_bytes, path in sorted(files, reverse=True):
        total_bytes += size_bytes
        if total_bytes > MAX_BYTES or _is_expired(written):
            path.unlink(missing_ok=True)
