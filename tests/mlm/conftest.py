import pytest
import torch
from tokenizers import ByteLevelBPETokenizer, processors
from transformers import AutoModelForMaskedLM, ModernBertConfig, PreTrainedTokenizerFast, RobertaConfig

from clozebot.tools.mlm import int8_copies
from samples import PASSAGE


@pytest.fixture(scope="module")
def tokenizer():
    bpe = ByteLevelBPETokenizer()
    bpe.train_from_iterator(
        [PASSAGE, "They", "All"], min_frequency=1, special_tokens=["<s>", "<pad>", "</s>", "<mask>"]
    )
    bpe._tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return PreTrainedTokenizerFast(tokenizer_object=bpe._tokenizer, pad_token="<pad>", mask_token="<mask>")


@pytest.fixture(scope="module", params=[RobertaConfig, ModernBertConfig])
def plain(request, tokenizer):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
    ids = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2, "cls_token_id": 0, "sep_token_id": 2}
    config = request.param(vocab_size=len(tokenizer), initializer_range=0.2, local_attention=8, **sizes, **ids)
    return AutoModelForMaskedLM.from_config(config).eval()


@pytest.fixture
def saved(plain, tmp_path, monkeypatch):
    plain.save_pretrained(tmp_path / "model")
    monkeypatch.setattr(int8_copies, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(int8_copies, "_WORTH_KEEPING_BYTES", 0)
    return str(tmp_path / "model")
