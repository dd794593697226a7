"""Putting a screen's files in the current folder."""

from collections.abc import Sequence
from itertools import count
from os.path import lexists
from pathlib import Path

from clozebot.bot.conversation.screens import File


def save_here(files: Sequence[File]) -> str:
    """Returns what to tell the user. Nothing is replaced, and files that belong together get the same number."""
    names = [Path(file.name) for file in files]
    choices = ([name.with_stem(name.stem + f"-{number}" * (number > 1)) for name in names] for number in count(1))
    paths = next(paths for paths in choices if not any(map(lexists, paths)))
    try:
        for path, file in zip(paths, files, strict=True):
            path.touch(mode=0o600, exist_ok=False)
            path.write_bytes(file.content)
        return f"Saved in {Path.cwd()}: {', '.join(map(str, paths))}"
    except OSError as error:
        return f"I could not save in this folder ({error.strerror}). Start `clozebot chat` in another."
