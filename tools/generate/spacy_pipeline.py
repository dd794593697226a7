"""Finding spaCy's English pipeline, which is not on PyPI, and fetching it from conda-forge on first use."""

import asyncio
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import numpy as np
import spacy
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from clozebot.tools.errors import ModelError
from clozebot.tools.models import once
from clozebot.tools.progress import Progress, silent

NAME = "en_core_web_lg"
VERSION = "3.8.0"
CHANNEL = "conda-forge"
_FOLDER = f"{NAME}-{VERSION}"
# Punctuation typed with no space, as in `said,"Go`. As one token it would hide both words from the item rules.
_JAMMED = r"""(?<=[A-Za-z])[,;:!?"()]+(?=[A-Za-z])"""


def is_present() -> bool:
    return spacy.util.is_package(NAME) or (user_cache_path("clozebot") / _FOLDER).exists()


def shared_pipeline(progress: Progress = silent) -> Language:
    return once(NAME, None, lambda: load_pipeline(progress))


def load_pipeline(progress: Progress = silent) -> Language:
    """The installed pipeline, or else the cached one. Raises ModelError."""
    source = NAME if spacy.util.is_package(NAME) else fetch_pipeline(user_cache_path("clozebot"), progress)
    progress(f"Loading {NAME}", 0)
    nlp = spacy.load(source, exclude=["ner", "vectors"])
    _map_vectors(nlp)
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.infix_finditer = spacy.util.compile_infix_regex([_JAMMED, *(nlp.Defaults.infixes or ())]).finditer
    return nlp


def _map_vectors(nlp: Language) -> None:
    """The table is 400 MB, and a passage reads a few thousand of its rows."""
    folder = Path(str(nlp.path)) / "vocab"
    nlp.vocab.vectors.from_disk(folder, exclude=["strings", "vectors"])
    nlp.vocab.vectors.data = np.load(folder / "vectors", mmap_mode="c").view(np.ndarray)


def unit_vectors(vocab: Vocab, words: list[str]) -> NDArray[np.float32]:
    """One row per word, so that a dot product is a cosine. An unknown word gets zeros."""
    vectors = np.array([vocab.get_vector(word.lower()) for word in words], np.float32)
    vectors = vectors.reshape(len(words), vocab.vectors_length)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9), np.float32)


def fetch_pipeline(cache: Path, progress: Progress = silent) -> Path:
    """The pipeline's folder in `cache`. It appears whole or not at all."""
    folder = cache / _FOLDER
    if folder.exists():
        return folder
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{NAME}.lock"), tempfile.TemporaryDirectory(dir=cache) as scratch:
            if not folder.exists():
                _download_on_a_thread(Path(scratch), progress)
                (Path(scratch) / "site-packages" / NAME / folder.name).rename(folder)
    except Exception as error:  # rattler's errors share no base class
        raise ModelError(
            f"Could not download spaCy's {NAME} from conda-forge ({type(error).__name__}). Check the connection and "
            f"the free disk space, then try again, or install it with: python -m spacy download {NAME}"
        ) from error
    return folder


def _download_on_a_thread(scratch: Path, progress: Progress) -> None:
    """The caller may be inside an event loop, as in a notebook."""
    is_wanted = True

    def report(stage: str, done: float) -> None:
        if not is_wanted:
            raise InterruptedError
        progress(stage, done)

    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(asyncio.run, _download(scratch, report)).result()
        finally:
            is_wanted = False  # or Ctrl-C would wait for the whole download


class _ReportingWriter:
    def __init__(self, file: BinaryIO, size: int, progress: Progress) -> None:
        self._file, self._size, self._progress = file, size, progress

    def write(self, chunk: bytes) -> None:
        self._file.write(chunk)
        self._progress(f"Downloading {NAME} (first use only)", self._file.tell() / self._size)


async def _download(scratch: Path, progress: Progress) -> None:
    from rattler import Client, Gateway, package_streaming

    found = await Gateway(scratch / "index").query(
        [CHANNEL], ["noarch"], [f"spacy-model-{NAME} =={VERSION}"], recursive=False
    )
    package = found[0][0]
    archive = scratch / package.file_name
    with archive.open("wb") as file:
        writer = _ReportingWriter(file, package.size or 1, progress)
        await package_streaming.download_to_writer(Client(), package.url, writer)
    sha256, _ = package_streaming.extract(archive, scratch)
    if sha256 != package.sha256:
        raise OSError("the download does not match its checksum")
