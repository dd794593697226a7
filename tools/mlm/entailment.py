"""Asking an entailment model whether one sentence repeats or contradicts another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from clozebot.tools.mlm.rows import Network, Row, Scores
from clozebot.tools.mlm.sharing import run_rows

_MAX_PAIR_TOKENS = 256
_LEAST_CHANCE = 1e-6


class Verdict(NamedTuple):
    """Log-odds that the second sentence follows from the first, and that it contradicts it."""

    entailed: float
    contradicted: float


class EntailmentModel:
    def __init__(self, network: Network, tokenizer: Tokenizer, labels: Mapping[str, int]) -> None:
        self.network, self._tokenizer = network, tokenizer
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_PAIR_TOKENS)
        self._columns = [labels["entailment"], labels["contradiction"]]

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        rows = [Row("classify", tuple(self._tokenizer.encode(*pair).ids)) for pair in pairs]
        return [self._verdict(logits) for logits in run_rows(self.network, rows)]

    def _verdict(self, logits: Scores) -> Verdict:
        chances = np.exp(logits.astype(float) - np.logaddexp.reduce(logits.astype(float)))[self._columns]
        chances = chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
        return Verdict(*np.log(chances / (1 - chances)).tolist())
