"""Puts exported files on disk: all of them or none, and over nothing that the user has not given up."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from os.path import lexists
from pathlib import Path

from clozebot.tools.errors import InputError
from clozebot.tools.export import SUFFIXES, ExportedFile


def save_files(
    files: Sequence[ExportedFile], out: Path, *, overwrite: bool = False, source: Path | None = None
) -> list[Path]:
    """Write the first file to `out` and the others beside it, or all into `out` if it is a folder.

    `source` is never replaced. Raises InputError.
    """
    try:
        paths = _paths([file.name for file in files], out)
        for path in paths:
            _check_free(path, overwrite, source)
        _write_all({path: file.content for path, file in zip(paths, files, strict=True)})
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "Invalid name"
        raise InputError(f"{out}: Nothing was written ({cause}). Check the name, the folder and its space.") from error
    return paths


def _paths(names: list[str], out: Path) -> list[Path]:
    if out.is_dir():
        return [out / name for name in names]
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent}. Make it, or choose another.")
    suffix = Path(names[0]).suffix
    if out.suffix.lower() != suffix:
        if out.suffix.lower() in SUFFIXES.values():
            raise InputError(f"This format makes a {suffix} file, but the name ends in {out.suffix}. Change one.")
        out = out.with_name(out.name + suffix)
    labels = (Path(name).stem.rpartition("-")[2] for name in names[1:])
    return [out, *(out.with_stem(f"{out.stem}-{label}") for label in labels)]


def _check_free(path: Path, overwrite: bool, source: Path | None) -> None:
    if not lexists(path):
        return
    if not path.is_file():
        raise InputError(f"{path} exists, and is not an ordinary file. Choose another name.")
    if source is not None and path.samefile(source):
        raise InputError(f"{path} is the test that is being exported. Choose another name.")
    if not overwrite:
        raise InputError(f"{path} exists already. Choose another name, or add --force to replace it.")


def _write_all(contents: Mapping[Path, bytes]) -> None:
    """A failure puts the old files back, since a new worksheet beside an old key would be marked wrongly."""
    folder = next(iter(contents)).parent
    with tempfile.TemporaryDirectory(prefix=".export-", dir=folder) as scratch, ExitStack() as undo:
        drafts = {path: Path(scratch, str(place)) for place, path in enumerate(contents)}
        for path, draft in drafts.items():
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            if lexists(path):
                undo.callback(path.replace(draft.with_suffix(".old")).replace, path)
            undo.callback(draft.replace(path).unlink)
        undo.pop_all()
