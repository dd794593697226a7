"""Sparing DeBERTa the distances that a short row does not have."""

from typing import Any

import torch

Arguments = tuple[tuple[torch.Tensor, ...], dict[str, Any]]


def trim_position_tables(model: torch.nn.Module) -> None:
    """Each layer scores every token against all 512 relative positions. For a clause, that is half of its work."""
    for module in model.modules():
        if hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_trim, with_kwargs=True)


def _trim(attention: Any, arguments: tuple[torch.Tensor, ...], named: dict[str, Any]) -> Arguments:
    table = named["rel_embeddings"]
    middle = len(table) // 2
    reach = attention.pos_ebd_size = min(arguments[0].shape[1], middle)
    return arguments, named | {"rel_embeddings": table[middle - reach : middle + reach]}
