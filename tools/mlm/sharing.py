"""Several threads on the same models. Each works on its text in turn, and steps aside while a network runs."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING

from clozebot.tools.mlm.rows import Network, Row, Scores
from clozebot.tools.mlm.windows import batches

if TYPE_CHECKING:
    from clozebot.tools.mlm.network import LocalNetwork

in_use = threading.RLock()
"""Held while the shared models load, and while spaCy and the word lists are read."""
# Two networks at once would fight over the same cores or the same card.
_device_turn = threading.Lock()


def run_rows(network: Network, rows: Sequence[Row], on_batch: Callable[[float], None] | None = None) -> list[Scores]:
    """A batch at a time, with `in_use` left to other threads meanwhile. `on_batch` hears the share that is done."""
    lengths = [len(row.tokens) for row in rows]
    results: dict[int, Scores] = {}
    tokens_done = 0
    for batch in batches(lengths, network.batch_tokens):
        with _stepping_aside():
            results.update(zip(batch, network.run([rows[n] for n in batch]), strict=True))
        tokens_done += sum(lengths[n] for n in batch)
        if on_batch:
            on_batch(tokens_done / sum(lengths))
    return [results[n] for n in range(len(rows))]


@contextmanager
def _stepping_aside() -> Iterator[None]:
    depth = 0
    with suppress(RuntimeError):  # this thread holds it no longer
        while True:
            in_use.release()
            depth += 1
    try:
        yield
    finally:
        for _ in range(depth):
            in_use.acquire()


class Merging:
    """A local network for any number of threads. Whoever gets the device runs the rows of all who wait."""

    def __init__(self, network: LocalNetwork) -> None:
        self._network = network
        self._waiting: deque[tuple[Sequence[Row], Future[list[Scores]]]] = deque()
        self.batch_tokens, self.vocabulary_size = network.batch_tokens, network.vocabulary_size
        self.tasks = network.tasks

    def run(self, rows: Sequence[Row]) -> list[Scores]:
        answer: Future[list[Scores]] = Future()
        self._waiting.append((rows, answer))
        with _device_turn:
            if not answer.done():
                self._run_all()
        return answer.result()

    def _run_all(self) -> None:
        requests = [self._waiting.popleft() for _ in range(len(self._waiting))]
        try:
            results = iter(self._network.run([row for rows, _ in requests for row in rows]))
        except BaseException as error:  # even Ctrl-C, or the other threads would wait for ever
            for _, answer in requests:
                answer.set_exception(error)
            raise
        for rows, answer in requests:
            answer.set_result(list(islice(results, len(rows))))
