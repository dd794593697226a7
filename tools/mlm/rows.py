"""What passes between the code that asks about text and a network, wherever that runs. Imports without torch."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]
Tokens = tuple[int, ...]
Task = Literal["predict", "attend", "embed", "classify"]
MAX_ROW_TOKENS = 512


class Row(NamedTuple):
    """One token sequence, and what to read from it. Each task's result is one flat array.

    predict: for each position in turn, ln P of each of its `choices`.
    attend: for each position in turn, how much it looks at each token.
    embed: the mean of the positions' vectors after `layer` layers, or halfway up.
    classify: each label's logit. It takes no positions.
    """

    task: Task
    tokens: Tokens
    positions: tuple[int, ...] = ()
    choices: tuple[NDArray[np.int32], ...] = ()
    layer: int | None = None


class Network(Protocol):
    @property
    def batch_tokens(self) -> int:
        """How many tokens are worth sending at once. Callers report progress between calls."""

    def run(self, rows: Sequence[Row]) -> list[Scores]:
        """A result for each row, of any number and any mix of tasks. Safe from any thread. Raises ModelError."""
