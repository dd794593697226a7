"""The sizes of the calls that making one test sends to the networks, so that they can be timed without spaCy."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from clozebot.tools.mlm.rows import Network, Row, Scores

RECORDED = Path(__file__).parent.parent / "data/generation-calls.json"
# Ids that are ordinary words to all three tokenizers.
_WORD_IDS = (1000, 50_000)


class Call(NamedTuple):
    model: str
    rows: list[Row]


class _Recorder:
    batch_tokens = 10**9  # as on a GPU, each step of the method is one call

    def __init__(self, model: str, network: Network, calls: list[Any]) -> None:
        self._model, self._network, self._calls = model, network, calls

    def run(self, rows: Sequence[Row]) -> list[Scores]:
        sizes = [[row.task, len(row.tokens), len(row.positions), sum(map(len, row.choices))] for row in rows]
        self._calls.append([self._model, sizes])
        return self._network.run(rows)


def record(text: str) -> None:
    """Make a test from `text` with the real models, and keep only the sizes."""
    from clozebot.tools import generate_cloze
    from clozebot.tools.generate.models import load_models

    models = load_models()
    calls: list[Any] = []
    for name in ("proposer", "checker", "entailment"):
        model = getattr(models, name)
        model.network = _Recorder(name, model.network, calls)
    generate_cloze(text)
    RECORDED.write_text(json.dumps({"words": len(text.split()), "calls": calls}) + "\n", encoding="utf-8")


def replay(seed: int) -> tuple[int, list[Call]]:
    """The recorded passage's length in words, and its calls with random tokens in them."""
    recorded, rng = json.loads(RECORDED.read_bytes()), np.random.default_rng(seed)

    def row(task: Any, tokens: int, positions: int, choices: int) -> Row:
        places = tuple(np.sort(rng.choice(tokens, positions, replace=False)).tolist())
        ids = np.array_split(rng.integers(*_WORD_IDS, choices, np.int32), positions) if choices else ()
        return Row(task, tuple(rng.integers(*_WORD_IDS, tokens).tolist()), places, tuple(ids))

    return recorded["words"], [Call(model, [row(*size) for size in sizes]) for model, sizes in recorded["calls"]]
