"""The neural models that the tools share. Each is loaded once per process, when it is first needed."""

from collections.abc import Callable
from functools import partial
from typing import cast

from clozebot.tools.devices import Device
from clozebot.tools.mlm import EntailmentModel, MaskedLM, load_entailment_model, load_masked_lm
from clozebot.tools.mlm.sharing import in_use as in_use
from clozebot.tools.progress import Progress, silent

# Trained on different text, so they seldom share a blind spot. Every fitted weight and threshold is theirs.
PROPOSER = "FacebookAI/roberta-large"
CHECKER = "answerdotai/ModernBERT-large"
ENTAILMENT = "cross-encoder/nli-deberta-v3-base"


_loaded: dict[tuple[str, Device], object] = {}


def masked_lms(device: Device = None, progress: Progress = silent) -> tuple[MaskedLM, MaskedLM]:
    """The proposer and the checker. Raises ModelError."""
    proposer, checker = (
        once(name, device, partial(load_masked_lm, name, device, progress)) for name in (PROPOSER, CHECKER)
    )
    return proposer, checker


def entailment_model(device: Device = None, progress: Progress = silent) -> EntailmentModel:
    """Raises ModelError."""
    return once(ENTAILMENT, device, partial(load_entailment_model, ENTAILMENT, device, progress))


def once[T](name: str, device: Device, load: Callable[[], T]) -> T:
    """What `load` gave the first time that this name was wanted on this device."""
    with in_use:
        if (name, device) not in _loaded:
            _loaded[name, device] = load()
        return cast(T, _loaded[name, device])
