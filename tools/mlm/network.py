"""Running rows through a model on this machine."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, cast

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from clozebot.tools.errors import ModelError
from clozebot.tools.mlm.deberta import trim_position_tables
from clozebot.tools.mlm.packing import PACKED_ATTENTION, Packing
from clozebot.tools.mlm.rows import Row, Scores, Task, Tokens
from clozebot.tools.mlm.windows import batches

# Small CPU batches stay in cache; a GPU wants large ones.
_CPU_BATCH_TOKENS = 768
_GPU_BATCH_TOKENS = 32_768


class _DeepEnoughError(Exception):
    """Ends a pass whose remaining layers are not needed."""


class LocalNetwork:
    """A RoBERTa- or ModernBERT-style masked LM, or a classifier. One thread at a time: see `sharing`.

    What it read at the last `kept_positions` is kept, so that other options for those gaps need no pass.
    """

    def __init__(self, model: PreTrainedModel, kept_positions: int = 0) -> None:
        self._model, self._device, self._kept_positions = model, model.device, kept_positions
        self._kept: OrderedDict[tuple[Task, Tokens, int], torch.Tensor] = OrderedDict()
        self._encoder = cast(PreTrainedModel, model.base_model)
        self._output_layer = torch.nn.Sequential(*(part for part in model.children() if part is not self._encoder))
        self._layers = next(part for part in self._encoder.modules() if isinstance(part, torch.nn.ModuleList))
        # RoBERTa counts positions from just after its padding token's number.
        self._first_position = getattr(self._encoder.embeddings, "padding_idx", -1) + 1
        self.batch_tokens = _CPU_BATCH_TOKENS if self._device.type == "cpu" else _GPU_BATCH_TOKENS
        self.vocabulary_size: int = model.config.vocab_size
        is_masked_lm = model.get_output_embeddings() is not None  # type: ignore[no-untyped-call]
        self.tasks: frozenset[Task] = frozenset(("predict", "attend", "embed") if is_masked_lm else ("classify",))
        if is_masked_lm:
            model.set_attn_implementation(PACKED_ATTENTION)
        trim_position_tables(model)

    @torch.inference_mode()
    def run(self, rows: Sequence[Row]) -> list[Scores]:
        results: dict[int, Scores] = {}
        for kind in dict.fromkeys((row.task, row.layer) for row in rows):
            numbers = [n for n, row in enumerate(rows) if (row.task, row.layer) == kind]
            for batch in batches([len(rows[n].tokens) for n in numbers], self.batch_tokens):
                chosen = [numbers[place] for place in batch]
                results.update(zip(chosen, self._within_memory([rows[n] for n in chosen]), strict=True))
        return [results[n] for n in range(len(rows))]

    def _within_memory(self, rows: list[Row]) -> list[Scores]:
        """Other programs may share the card, so a batch that does not fit is halved, for this time only."""
        tasks = {"predict": self._predict, "attend": self._attend, "embed": self._embed, "classify": self._classify}
        with suppress(torch.OutOfMemoryError):
            parts = tasks[rows[0].task](rows)
            flat = torch.cat(parts).float().cpu().numpy()  # one transfer for the batch
            return np.split(flat, np.cumsum([len(part) for part in parts[:-1]], dtype=int))
        # Only here, past the handler, has the traceback let go of the failed pass's tensors.
        if len(rows) == 1:
            raise ModelError(f"{self._device} is out of memory. Free some, or set CLOZEBOT_DEVICE=cpu.")
        half = len(rows) // 2
        return self._within_memory(rows[:half]) + self._within_memory(rows[half:])

    def _predict(self, rows: list[Row]) -> list[torch.Tensor]:
        log_probs = self._output_layer(self._at_positions(rows, self._last_vectors)).float().log_softmax(-1)
        choices = [ids for row in rows for ids in row.choices]
        wanted = np.concatenate([ids.astype(np.int64) + n * log_probs.shape[1] for n, ids in enumerate(choices)])
        scores = log_probs.take(torch.from_numpy(wanted).to(self._device))
        return list(torch.split(scores, [sum(map(len, row.choices)) for row in rows]))

    def _attend(self, rows: list[Row]) -> list[torch.Tensor]:
        by_row = torch.split(self._at_positions(rows, self._looks), [len(row.positions) for row in rows])
        return [looks[:, : len(row.tokens)].flatten() for looks, row in zip(by_row, rows, strict=True)]

    def _at_positions(self, rows: list[Row], read: Callable[[list[Row]], torch.Tensor]) -> torch.Tensor:
        """A line for each position of each row. A batch is recalled whole or run whole, so that it rounds as usual."""
        if not self._kept_positions:
            return read(rows)
        keys = [(row.task, row.tokens, position) for row in rows for position in row.positions]
        if all(key in self._kept for key in keys):
            return pad_sequence([self._kept[key] for key in keys], batch_first=True)
        self._kept.update(zip(keys, lines := read(rows), strict=True))
        while len(self._kept) > self._kept_positions:
            self._kept.popitem(last=False)
        return lines

    def _last_vectors(self, rows: list[Row]) -> torch.Tensor:
        hidden, starts = self._encode(rows)
        return hidden[[start + place for start, row in zip(starts, rows, strict=True) for place in row.positions]]

    def _looks(self, rows: list[Row]) -> torch.Tensor:
        """Only the upper half of the layers counts, since the lower half mostly follows word order."""
        looks: list[torch.Tensor] = []
        self._encode(rows, looks=looks)
        upper = torch.stack(looks[len(looks) // 2 :])
        return torch.cat([upper[:, n, list(row.positions)].float().mean(0) for n, row in enumerate(rows)])

    def _embed(self, rows: list[Row]) -> list[torch.Tensor]:
        reached: list[torch.Tensor] = []

        def stop(_: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
            reached.extend(torch.split(inputs[0][0], [len(row.tokens) for row in rows]))
            raise _DeepEnoughError

        layer = len(self._layers) // 2 if rows[0].layer is None else rows[0].layer
        with self._layers[layer].register_forward_pre_hook(stop), suppress(_DeepEnoughError):
            self._encode(rows)
        return [hidden[list(row.positions)].float().mean(0) for hidden, row in zip(reached, rows, strict=True)]

    def _classify(self, rows: list[Row]) -> list[torch.Tensor]:
        """Padded, as DeBERTa's attention cannot be replaced."""
        ids = pad_sequence([torch.tensor(row.tokens) for row in rows], batch_first=True, padding_value=-1)
        ids = ids.to(self._device)
        return list(self._model(input_ids=ids.clamp(min=0), attention_mask=(ids >= 0).long()).logits)

    def _encode(self, rows: list[Row], **for_attention: Any) -> tuple[torch.Tensor, list[int]]:
        """The last layer's vector of every token, and where each row starts among them."""
        packing = Packing([len(row.tokens) for row in rows], self._device)
        ids = np.fromiter(chain.from_iterable(row.tokens for row in rows), np.int64)
        output = self._encoder(
            input_ids=torch.from_numpy(ids).to(self._device)[None],
            position_ids=packing.positions[None] + self._first_position,
            packing=packing,
            **for_attention,
        )
        return output.last_hidden_state[0], packing.starts
