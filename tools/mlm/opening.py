"""A model's tokenizer, joined to its network here or on a server. For a server, no weights are fetched."""

import json
from pathlib import Path

from tokenizers import Tokenizer

from clozebot.tools.devices import Backend, Device
from clozebot.tools.libraries import importing
from clozebot.tools.mlm.entailment import EntailmentModel
from clozebot.tools.mlm.files import WITHOUT_WEIGHTS, fetch_model, not_loaded
from clozebot.tools.mlm.model import MaskedLM
from clozebot.tools.mlm.rows import Network
from clozebot.tools.progress import Progress, silent


def load_masked_lm(name: str, device: Device = None, progress: Progress = silent) -> MaskedLM:
    """By Hugging Face name or absolute path, on the best device here unless `device` is given. Raises ModelError."""
    network, tokenizer, _ = _open(name, device, progress)
    return MaskedLM(network, tokenizer)


def load_entailment_model(name: str, device: Device = None, progress: Progress = silent) -> EntailmentModel:
    """As `load_masked_lm`, for a model whose labels are entailment, neutral and contradiction."""
    return EntailmentModel(*_open(name, device, progress))


def _open(name: str, device: Device, progress: Progress) -> tuple[Network, Tokenizer, dict[str, int]]:
    folder = fetch_model(name, progress, WITHOUT_WEIGHTS)
    try:
        tokenizer, labels = Tokenizer.from_file(str(folder / "tokenizer.json")), _labels(folder)
    except Exception as error:  # the tokenizer raises nothing narrower
        raise not_loaded(name, folder, error) from error
    if isinstance(device, Backend):
        from clozebot.tools.mlm.remote import RemoteNetwork

        return RemoteNetwork(device, name), tokenizer, labels
    with importing:
        from clozebot.tools.mlm.loading import load_network

    return load_network(name, device, progress), tokenizer, labels


def _labels(folder: Path) -> dict[str, int]:
    names = json.loads((folder / "config.json").read_bytes()).get("id2label", {})
    return {name.lower(): int(number) for number, name in names.items()}
