"""A model's 8-bit copy, made once and kept in the user's cache folder, so that a start reads fewer bytes."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import torch
import transformers
from filelock import FileLock
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForMaskedLM, AutoModelForSequenceClassification, PreTrainedModel

from clozebot.tools.mlm import int8
from clozebot.tools.mlm.files import WEIGHTS

ModelKind = type[AutoModelForMaskedLM | AutoModelForSequenceClassification]
Tensors = dict[str, torch.Tensor]
_FORMAT = 3
_WORTH_KEEPING_BYTES = 50_000_000


def load_in_int8(kind: ModelKind, folder: Path, dtype: torch.dtype) -> PreTrainedModel:
    """What is not a large linear layer is in `dtype`."""
    path = _path_of_copy(folder, dtype)
    with suppress(OSError, SafetensorError, KeyError):  # absent or damaged
        return _open(kind, folder, path)
    tensors = _convert(kind.from_pretrained(folder, dtype=torch.float32), dtype)
    if (folder / WEIGHTS).stat().st_size >= _WORTH_KEEPING_BYTES:
        with suppress(OSError, SafetensorError):  # a full or read-only cache only costs time at the next start
            _save(tensors, path)
            return _open(kind, folder, path)
    return _build(kind, folder, tensors, tensors)


def _open(kind: ModelKind, folder: Path, path: Path) -> PreTrainedModel:
    """The integers are repacked, so they get a mapping of their own, which then closes and frees its pages."""
    return _build(kind, folder, load_file(path), integers=load_file(path))


def _path_of_copy(folder: Path, dtype: torch.dtype) -> Path:
    """The name is the model's and the version's. Tensors' names can change with transformers."""
    weights = (folder / WEIGHTS).resolve()
    version = f"{_FORMAT} {transformers.__version__} {dtype} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    stem, suffix = (hashlib.sha256(text.encode()).hexdigest()[:12] for text in (str(weights), version))
    return user_cache_path("clozebot") / "int8" / f"{stem}-{suffix}.safetensors"


def _save(tensors: Tensors, path: Path) -> None:
    """It appears whole or not at all, in place of the same model's older and half-written copies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with FileLock(path.parent / "lock"):
        for older in path.parent.glob(f"{path.stem.partition('-')[0]}-*"):
            older.unlink()
        try:
            save_file(tensors, partial)
            with partial.open("rb+") as file:
                os.fsync(file.fileno())  # or a power cut could leave zeros for weights
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _own_tensors(module: torch.nn.Module) -> Tensors:
    return dict(module.named_parameters(recurse=False)) | dict(module.named_buffers(recurse=False))


def _is_shared(model: PreTrainedModel, module: torch.nn.Module, part: str) -> bool:
    """The output layer's weight is the embedding table, which comes before it."""
    is_output_layer = module is model.get_output_embeddings()  # type: ignore[no-untyped-call]
    return part == "weight" and is_output_layer and model.config.tie_word_embeddings


@torch.no_grad()
def _convert(model: PreTrainedModel, dtype: torch.dtype) -> Tensors:
    tensors, linear = {}, int8.linear_layers(model.base_model)
    for name, module in model.named_modules():
        for part, tensor in _own_tensors(module).items():
            if _is_shared(model, module, part):
                continue
            if part == "weight" and module in linear:
                tensors[f"{name}.weight"], tensors[f"{name}.scales"] = int8.quantise(tensor)
            else:  # buffers hold positions and their frequencies, which need all their bits
                is_learnt = isinstance(tensor, torch.nn.Parameter)
                tensors[f"{name}.{part}"] = tensor.to(dtype if is_learnt else tensor.dtype, copy=True).contiguous()
    return tensors


def _build(kind: ModelKind, folder: Path, tensors: Tensors, integers: Tensors) -> PreTrainedModel:
    with torch.device("meta"):
        model: PreTrainedModel = kind.from_config(AutoConfig.from_pretrained(folder))  # type: ignore[no-untyped-call]
    linear = int8.linear_layers(model.base_model)
    for name, module in list(model.named_modules()):
        if module in linear:
            scales, bias = integers[f"{name}.scales"], integers.get(f"{name}.bias")
            model.set_submodule(name, int8.Int8Linear(integers[f"{name}.weight"], scales, bias))
            continue
        for part, empty in _own_tensors(module).items():
            is_shared = _is_shared(model, module, part)
            tensor = model.get_input_embeddings().get_parameter(part) if is_shared else tensors[f"{name}.{part}"]
            is_learnt = isinstance(empty, torch.nn.Parameter)
            setattr(module, part, torch.nn.Parameter(tensor, requires_grad=False) if is_learnt else tensor)
    return model
