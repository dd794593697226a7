"""The three models, or randomly initialised ones of the same shapes for a machine that lacks the weights."""

import torch
from transformers import (
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    DebertaV2Config,
    ModernBertConfig,
    PreTrainedConfig,
    PreTrainedModel,
    RobertaConfig,
)

from clozebot.tools.mlm.files import fetch_model
from clozebot.tools.models import CHECKER, ENTAILMENT, PROPOSER

NAMES = {"proposer": PROPOSER, "checker": CHECKER, "entailment": ENTAILMENT}


def stock_model(role: str, *, random: bool, layers: int | None = None) -> PreTrainedModel:
    """In float32, on the CPU. Only a random one can be given fewer `layers`."""
    kind = AutoModelForSequenceClassification if role == "entailment" else AutoModelForMaskedLM
    torch.manual_seed(0)
    model: PreTrainedModel = (
        kind.from_config(_config(role, layers))  # type: ignore[no-untyped-call]
        if random
        else kind.from_pretrained(fetch_model(NAMES[role]), dtype=torch.float32)
    )
    model.requires_grad_(False).train(False)
    return model


def _config(role: str, layers: int | None) -> PreTrainedConfig:
    large = {"hidden_size": 1024, "num_attention_heads": 16}
    if role == "proposer":
        sizes = {"num_hidden_layers": layers or 24, "intermediate_size": 4096, "max_position_embeddings": 514}
        return RobertaConfig.from_dict(large | sizes | {"type_vocab_size": 1})
    if role == "checker":
        return ModernBertConfig.from_dict(large | {"num_hidden_layers": layers or 28, "intermediate_size": 2624})
    base = {"hidden_size": 768, "num_attention_heads": 12, "num_hidden_layers": layers or 12, "intermediate_size": 3072}
    relative = {"relative_attention": True, "position_buckets": 256, "pos_att_type": ["p2c", "c2p"]}
    shared = {"share_att_key": True, "norm_rel_ebd": "layer_norm", "position_biased_input": False}
    return DebertaV2Config.from_dict(base | relative | shared | {"pooler_hidden_size": 768, "num_labels": 3})
