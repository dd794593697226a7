"""Telling one installation from another, so that an upgrade never serves a stale result."""

import hashlib
import os
import site
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from clozebot import prompts
from clozebot.tools.cache.files import digest


@cache
def code_version() -> str:
    """Of the installation as it was at the first call."""
    # Not sys.path, to which Ray and setuptools add their own copies of libraries once they are imported.
    folders = [*site.getsitepackages(), site.getusersitepackages(), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return version_of([Path(__file__).parents[1], Path(prompts.__file__).parent], map(Path, filter(None, folders)))


def version_of(packages: Iterable[Path], library_folders: Iterable[Path]) -> str:
    """It changes with any file of the packages, fitted weights included, and with any library's version."""
    files = [
        (path.relative_to(package).as_posix(), hashlib.sha256(path.read_bytes()).hexdigest())
        for package in packages
        for path in _files_in(package)
    ]
    # These names hold the versions, and listing them is far quicker than reading each library's metadata.
    libraries = {path.name for folder in library_folders for path in folder.glob("*.dist-info")}
    return digest(files, sorted(libraries))


def _files_in(package: Path) -> Iterator[Path]:
    return (path for path in sorted(package.rglob("*")) if path.parent.name != "__pycache__" and path.is_file())
