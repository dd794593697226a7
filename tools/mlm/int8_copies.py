"""A model's 8-bit copy, made once and kept in the user's cache folder, so that a start reads fewer bytes."""

import hashlib
import tempfile
from contextlib import suppress
from pathlib import Path

import torch
import transformers
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForMaskedLM, AutoModelForSequenceClassification, PreTrainedModel

from clozebot.tools.mlm import int8
from clozebot.tools.mlm.files import WEIGHTS

ModelKind = type[AutoModelForMaskedLM | AutoModelForSequenceClassification]
Tensors = dict[str, torch.Tensor]
_FORMAT = 1


def load_in_int8(kind: ModelKind, folder: Path, dtype: torch.dtype) -> PreTrainedModel:
    """What is not a large linear layer is in `dtype`."""
    path = _path_of_copy(folder, dtype)
    with suppress(OSError, SafetensorError, KeyError):  # absent or damaged
        return _build(kind, folder, load_file(path))
    tensors = _convert(kind.from_pretrained(folder, dtype=torch.float32), dtype)
    with suppress(OSError, SafetensorError):  # a full or read-only cache only costs time at the next start
        _save(tensors, path)
        tensors = load_file(path)
    return _build(kind, folder, tensors)


def _path_of_copy(folder: Path, dtype: torch.dtype) -> Path:
    """The name is the model's and the version's. Tensors' names can change with transformers."""
    weights = (folder / WEIGHTS).resolve()
    version = f"{_FORMAT} {transformers.__version__} {dtype} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    stem, suffix = (hashlib.sha256(text.encode()).hexdigest()[:12] for text in (str(weights), version))
    return user_cache_path("clozebot") / "int8" / f"{stem}-{suffix}.safetensors"


def _save(tensors: Tensors, path: Path) -> None:
    """It appears whole or not at all, in place of the same model's older copies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for older in path.parent.glob(f"{path.stem.partition('-')[0]}-*"):
        older.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        save_file(tensors, Path(scratch) / path.name)
        (Path(scratch) / path.name).replace(path)


def _own_tensors(module: torch.nn.Module) -> Tensors:
    return dict(module.named_parameters(recurse=False)) | dict(module.named_buffers(recurse=False))


@torch.no_grad()
def _convert(model: PreTrainedModel, dtype: torch.dtype) -> Tensors:
    tensors = {}
    for name, module in model.named_modules():
        for part, tensor in _own_tensors(module).items():
            if part == "weight" and int8.is_worth_it(module):
                tensors[f"{name}.weight"], tensors[f"{name}.scales"] = int8.quantise(tensor)
            else:  # buffers hold positions and their frequencies, which need all their bits
                is_learnt = isinstance(tensor, torch.nn.Parameter)
                tensors[f"{name}.{part}"] = tensor.to(dtype if is_learnt else tensor.dtype, copy=True).contiguous()
    return tensors


def _build(kind: ModelKind, folder: Path, tensors: Tensors) -> PreTrainedModel:
    with torch.device("meta"):
        model: PreTrainedModel = kind.from_config(AutoConfig.from_pretrained(folder))  # type: ignore[no-untyped-call]
    for name, module in list(model.named_modules()):
        if int8.is_worth_it(module):
            bias = tensors[f"{name}.bias"].float() if module.bias is not None else None
            model.set_submodule(name, int8.Int8Linear(tensors[f"{name}.weight"], tensors[f"{name}.scales"], bias))
            continue
        for part, empty in _own_tensors(module).items():
            tensor = tensors[f"{name}.{part}"]
            is_learnt = isinstance(empty, torch.nn.Parameter)
            setattr(module, part, torch.nn.Parameter(tensor, requires_grad=False) if is_learnt else tensor)
    return model
