"""The unit: a stock float32 forward pass of roberta-large, output layer included. It uses none of clozebot's code."""

from collections.abc import Iterable
from contextlib import AsyncExitStack

import torch
from benchmarks.speed.interface import Interface, require
from transformers import AutoModelForMaskedLM, AutoTokenizer
from transformers.utils import logging

_MODEL = "FacebookAI/roberta-large"


class PlainPass(Interface):
    async def open(self, resources: AsyncExitStack) -> None:
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._tokenizer = AutoTokenizer.from_pretrained(_MODEL)
        self._model = AutoModelForMaskedLM.from_pretrained(_MODEL, dtype=torch.float32).eval()

    @torch.inference_mode()
    def read(self, passages: Iterable[str]) -> None:
        """A long passage goes in windows of 512 tokens, which do not overlap."""
        with self.timing():
            for passage in passages:
                tokens = self._tokenizer(passage, truncation=True, max_length=512, return_overflowing_tokens=True)
                for window in tokens.input_ids:
                    logits = self._model(torch.tensor([window])).logits
                    require(logits.shape[1:] == (len(window), len(self._tokenizer)), "The output layer did not run.")
