"""One cached value in one file, which appears whole or not at all."""

import hashlib
import json
import logging
import tempfile
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

log = logging.getLogger(__name__)


def digest(*parts: object) -> str:
    """A part that is not JSON counts by its `repr`."""
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()


class CacheFile[T]:
    """With no folder, nothing is kept."""

    def __init__(self, folder: Path | None, key: str, form: TypeAdapter[T]) -> None:
        self.path = Path(folder, f"{key}.json") if folder else None
        self._form = form

    def load(self) -> T | None:
        """None if the file is missing or damaged."""
        try:
            return self._form.validate_json(self.path.read_bytes()) if self.path else None
        except OSError, ValidationError:
            return None

    def save(self, value: T) -> None:
        """A full disk is no reason to lose the work, so a failure is only logged, and only once."""
        if self.path is None:
            return
        draft = None
        try:
            _make_private_folder(self.path.parent)
            # A temporary file is readable by its owner alone. What is cached quotes a passage and gives away its keys.
            with tempfile.NamedTemporaryFile(dir=self.path.parent, suffix=".part", delete=False) as file:
                draft = Path(file.name)
                file.write(self._form.dump_json(value))
            draft.replace(self.path)
        except OSError as error:
            log.warning("A result cannot be cached: %s", error.strerror)
            self.path = None
            if draft:
                with suppress(OSError):
                    draft.unlink()


def _make_private_folder(folder: Path) -> None:
    """`mkdir` gives its mode to no parent, and one of them may be the data folder."""
    for missing in [each for each in (*reversed(folder.parents), folder) if not each.exists()]:
        missing.mkdir(mode=0o700, exist_ok=True)
