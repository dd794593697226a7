"""Fitting token sequences to a model: overlapping windows for long ones, batches for many."""

import math
from collections.abc import Iterator, Sequence

# The share of a window that the next one repeats. A blank has at least half of that on either side.
OVERLAP = 1 / 3
SKIMMING_OVERLAP = 1 / 8


def window_start(position: int, length: int, width: int, overlap: float = OVERLAP) -> int:
    """Where the window that holds `position` most centrally starts. The last window ends with the text."""
    slack = length - width
    if slack <= 0:
        return 0
    steps = math.ceil(slack / (width * (1 - overlap)))
    nearest = round((position - width / 2) * steps / slack)
    return slack * min(max(nearest, 0), steps) // steps


def batches(lengths: Sequence[int], token_budget: int) -> Iterator[list[int]]:
    """Group row numbers by length, so that little is padding and no padded batch passes the budget."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > token_budget:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
