"""Putting a model on the best device at hand, in the fastest precision that keeps its answers."""

import torch
from transformers import AutoConfig, AutoModelForMaskedLM, AutoModelForSequenceClassification
from transformers.utils import logging as transformers_logging

from clozebot.tools.mlm import int8
from clozebot.tools.mlm.files import fetch_model, not_loaded
from clozebot.tools.mlm.int8_copies import ModelKind, load_in_int8
from clozebot.tools.mlm.memory import prepare_for_cpu, release_freed_memory
from clozebot.tools.mlm.network import LocalNetwork
from clozebot.tools.mlm.sharing import Merging
from clozebot.tools.progress import Progress, silent

# Enough for the last dozen short tests, whose distractors a teacher is likely to change. On a GPU a pass is quick.
_KEPT_POSITIONS = 4096


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def best_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def uses_int8(device: torch.device) -> bool:
    return device.type == "cpu" and int8.is_supported()


def load_network(name: str, device: str | None = None, progress: Progress = silent) -> Merging:
    """By Hugging Face name or absolute path, on CUDA, MPS or the CPU unless `device` names one. Raises ModelError."""
    folder = fetch_model(name, progress)
    progress(f"Loading {name}", 0)
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        target = torch.device(device) if device else best_device()
        if target.type == "cpu":
            prepare_for_cpu()
        is_classifier = "Classification" in "".join(AutoConfig.from_pretrained(folder).architectures or ())
        kind: ModelKind = AutoModelForSequenceClassification if is_classifier else AutoModelForMaskedLM
        if uses_int8(target):
            model = load_in_int8(kind, folder, best_dtype(target))
            release_freed_memory()
        else:
            model = kind.from_pretrained(folder, dtype=best_dtype(target)).to(target)
        return Merging(LocalNetwork(model.eval(), _KEPT_POSITIONS if target.type == "cpu" else 0))  # type: ignore[no-untyped-call]
    except Exception as error:  # damaged files and absent devices each raise a kind of their own
        raise not_loaded(name, folder, error) from error
