"""The messages between `RemoteNetwork` and `clozebot backend`, in MessagePack, and the limits on them.

GET /models gives a `Catalogue`. POST /run takes rows and gives their scores. Any other status has a one-line text.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct, msgpack

from clozebot.tools.errors import InputError
from clozebot.tools.mlm.rows import MAX_ROW_TOKENS, Row, Scores, Task

PROTOCOL_HEADER = "Clozebot-Protocol"
PROTOCOL = "1"
"""Raise it when a message, or the meaning of a task, changes."""
CONTENT_TYPE = "application/msgpack"
TOKEN_PATTERN = re.compile(r"[!-~]*")
"""What an HTTP header can carry unchanged."""
TOKEN_FAULT = "CLOZEBOT_BACKEND_TOKEN may hold only ASCII letters, digits and punctuation."
ANSWER_SECONDS = 300
MAX_BODY_BYTES = 20 * 2**20  # holds any request that is within LIMITS

_ID, _SCORE = np.dtype("<i4"), np.dtype("<f4")


class Size(NamedTuple):
    rows: int
    tokens: int
    positions: int
    scores: int


LIMITS = Size(rows=2**12, tokens=2**16, positions=2**16, scores=2**22)


class ServedModel(Struct, frozen=True):
    tasks: frozenset[Task]
    vocabulary_size: int
    batch_tokens: Annotated[int, Meta(gt=0)]

    @property
    def trial_row(self) -> Row:
        """The least work that shows that the model runs."""
        return Row("classify", (0,)) if "classify" in self.tasks else Row("embed", (0,), (0,))


Catalogue = dict[str, ServedModel]
_Indexes = Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(max_length=MAX_ROW_TOKENS)]


class _Row(Struct, array_like=True):
    task: Task
    tokens: _Indexes
    positions: _Indexes
    choices: _Indexes
    """Places in `choice_sets`: many gaps share one long list of words."""
    layer: int | None


class _Request(Struct):
    model: str
    choice_sets: Annotated[list[bytes], Meta(max_length=LIMITS.positions)]
    rows: Annotated[list[_Row], Meta(max_length=LIMITS.rows)]


def size_of(row: Row) -> Size:
    scores = len(row.positions) * len(row.tokens) if row.task == "attend" else sum(map(len, row.choices))
    return Size(1, len(row.tokens), len(row.positions), scores)


def parts(rows: Sequence[Row], limits: Size = LIMITS) -> Iterator[list[Row]]:
    """The rows in order, in runs that are within the limits. A row that passes them by itself goes alone."""
    part: list[Row] = []
    room = np.array(limits)
    for row in rows:
        size = size_of(row)
        if part and (room < size).any():
            yield part
            part, room = [], np.array(limits)
        part.append(row)
        room -= size
    if part:
        yield part


def encode_request(model: str, rows: Sequence[Row]) -> bytes:
    places: dict[bytes, int] = {}

    def choices(row: Row) -> tuple[int, ...]:
        return tuple(places.setdefault(np.asarray(ids, _ID).tobytes(), len(places)) for ids in row.choices)

    packed = [_Row(row.task, row.tokens, row.positions, choices(row), row.layer) for row in rows]
    return msgpack.encode(_Request(model, list(places), packed), enc_hook=int)  # the hook is for NumPy's integers


def decode_request(body: bytes, find: Callable[[str], ServedModel]) -> tuple[str, list[Row]]:
    """The model's name, and rows that are safe to run on it. Raises InputError, and whatever `find` raises."""
    try:
        request = msgpack.decode(body, type=_Request)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"The request is malformed: {str(error)[:200]}.") from None
    model = find(request.model)
    if any(len(ids) % _ID.itemsize for ids in request.choice_sets):
        raise InputError("A set of choices is not a whole number of token ids.")
    choice_sets = [np.frombuffer(ids, _ID).astype(np.int32) for ids in request.choice_sets]
    if any(len(ids) and not 0 <= ids.min() <= ids.max() < model.vocabulary_size for ids in choice_sets):
        raise InputError("A choice is outside the model's vocabulary.")
    rows = []
    for number, row in enumerate(request.rows, 1):
        if fault := _fault(row, model, len(choice_sets)):
            raise InputError(f"Row {number} {fault}.")
        choices = tuple(choice_sets[place] for place in row.choices)
        rows.append(Row(row.task, row.tokens, row.positions, choices, row.layer))
    for name, limit, sizes in zip(Size._fields, LIMITS, zip(*map(size_of, rows), strict=True), strict=False):
        if sum(sizes) > limit:
            raise InputError(f"A request may have at most {limit:,} {name}.")
    return request.model, rows


def _fault(row: _Row, model: ServedModel, choice_sets: int) -> str | None:
    if row.task not in model.tasks:
        return f"asks to {row.task}, which this model cannot do"
    if not row.tokens:
        return "has no tokens"
    if max(row.tokens) >= model.vocabulary_size:
        return "has a token outside the model's vocabulary"
    if bool(row.positions) == (row.task == "classify"):
        return "must have positions, unless it is to be classified, and then none"
    if any(position >= len(row.tokens) for position in row.positions):
        return "has a position past its end"
    if len(row.choices) != (len(row.positions) if row.task == "predict" else 0):
        return "must have a set of choices for each position to predict, and no other"
    if any(place >= choice_sets for place in row.choices):
        return "names a set of choices that was not sent"
    return None


def encode_scores(results: Sequence[Scores]) -> bytes:
    return msgpack.encode([np.asarray(scores, _SCORE).tobytes() for scores in results])


def decode_scores(body: bytes, count: int) -> list[Scores]:
    """Raises ValueError."""
    results = msgpack.decode(body, type=list[bytes])
    if len(results) != count:
        raise ValueError("not one result for each row")
    return [np.frombuffer(scores, _SCORE).astype(np.float32) for scores in results]


def encode_catalogue(catalogue: Catalogue) -> bytes:
    return msgpack.encode(catalogue)


def decode_catalogue(body: bytes) -> Catalogue:
    """Raises ValueError."""
    return msgpack.decode(body, type=Catalogue)
