"""Rows for the tiny models, each with one mask at its end."""

import numpy as np

from clozebot.tools.mlm.rows import Row

CHOICES = (np.arange(4, 40, dtype=np.int32),)


def rows_of(task, lengths):
    return [Row(task, (0, *range(5, 5 + length), 3, 2), (length + 1,), CHOICES) for length in lengths]
