"""Running rows: out of memory, several threads, 8-bit layers and their copies on disk."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, DebertaV2Config

from clozebot.tools import ModelError
from clozebot.tools.mlm import int8, loading
from clozebot.tools.mlm.network import LocalNetwork
from clozebot.tools.mlm.rows import Row
from clozebot.tools.mlm.sharing import Merging, in_use, run_rows
from model_rows import CHOICES, rows_of

ROWS = rows_of("predict", (20, 3, 9, 14, 9))
needs_int8 = pytest.mark.skipif(not int8.is_supported(), reason="8-bit layers need an x86 processor")


def largest_difference(results, others):
    return max(abs(result - other).max() for result, other in zip(results, others, strict=True))


def test_mixed_tasks_in_one_call_give_what_each_gives_alone(plain):
    network = LocalNetwork(deepcopy(plain))
    rows = [row._replace(task=task) for row in ROWS for task in ("embed", "predict", "attend")]
    rows += [row._replace(task="embed", layer=0) for row in ROWS]
    assert largest_difference(network.run(rows), [network.run([row])[0] for row in rows]) < 1e-4


@pytest.mark.parametrize("lengths", [(5, 9, 3), (40, 70)])
def test_deberta_gives_the_same_with_its_position_table_trimmed(lengths):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    relative = {"relative_attention": True, "position_buckets": 32, "pos_att_type": ["p2c", "c2p"]}
    config = DebertaV2Config(vocab_size=99, initializer_range=0.3, pooler_hidden_size=32, **sizes, **relative)
    plain = AutoModelForSequenceClassification.from_config(config).eval()
    rows = [Row("classify", tuple(range(1, 1 + length))) for length in lengths]
    wanted = [plain(torch.tensor([row.tokens])).logits[0].detach().numpy() for row in rows]
    assert largest_difference(LocalNetwork(plain).run(rows), wanted) < 1e-4


def test_a_batch_that_does_not_fit_is_split_and_a_row_that_does_not_is_refused(plain):
    model, room = deepcopy(plain), [1000]
    network = LocalNetwork(model)
    wanted = network.run(ROWS)

    def run_out(_, inputs):
        if inputs[0].numel() > room[0]:
            raise torch.OutOfMemoryError

    model.get_input_embeddings().register_forward_pre_hook(run_out)
    room[0] = 25
    assert largest_difference(network.run(ROWS), wanted) < 1e-4
    room[0] = 10
    with pytest.raises(ModelError, match="out of memory"):
        network.run(ROWS)


@pytest.mark.parametrize("task", ["predict", "attend"])
def test_recent_gaps_take_other_options_with_no_pass_until_newer_ones_push_them_out(plain, task):
    model, passes = deepcopy(plain), []
    rows = [row._replace(task=task, positions=(1, *row.positions), choices=CHOICES * 2) for row in ROWS[:3]]
    again = [row._replace(positions=row.positions[1:], choices=(CHOICES[0] + 50,)) for row in rows[1:]]
    wanted, network = LocalNetwork(model).run(again), LocalNetwork(model, kept_positions=6)
    network.run(rows)
    model.get_input_embeddings().register_forward_hook(lambda *_: passes.append(True))
    assert largest_difference(network.run(again), wanted) < 1e-4 and not passes
    network.run([ROWS[3]._replace(task=task, positions=tuple(range(6)), choices=CHOICES * 6)])
    assert largest_difference(network.run(again), wanted) < 1e-4 and len(passes) == 2


class HeldNetwork:
    """Answers with each row's length, once it is let go."""

    batch_tokens, vocabulary_size, tasks = 1000, 1000, {"predict"}

    def __init__(self, failing_call=None):
        self.calls, self.may_finish, self.failing_call = [], threading.Event(), failing_call

    def run(self, rows):
        self.calls.append(len(rows))
        assert self.may_finish.wait(20)
        if len(self.calls) == self.failing_call:
            raise ModelError("broken")
        return [len(row.tokens) for row in rows]


def from_five_threads(network):
    """Each holds `in_use`, twice, so the last can start only if the others have stepped aside."""
    merging = Merging(network)

    def ask(row):
        with in_use, in_use:
            return run_rows(merging, [row])

    with ThreadPoolExecutor(len(ROWS)) as threads:
        answers = [threads.submit(ask, ROWS[0])]
        wait_until(lambda: network.calls)
        answers += [threads.submit(ask, row) for row in ROWS[1:]]
        wait_until(lambda: len(merging._waiting) == 4)
        network.may_finish.set()
    return answers


def wait_until(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_threads_that_wait_share_one_batch_and_get_their_own_answers():
    network = HeldNetwork()
    assert [answer.result() for answer in from_five_threads(network)] == [[len(row.tokens)] for row in ROWS]
    assert network.calls == [1, 4]


def test_a_failed_batch_fails_all_who_shared_it():
    first, *others = from_five_threads(HeldNetwork(failing_call=2))
    assert first.result() and all(isinstance(answer.exception(), ModelError) for answer in others)


_ERROR_WITH_AN_OUTLIER = """
import sys, torch
from clozebot.tools.mlm import int8
if sys.argv[1] == "AVX2":
    torch.cpu.get_capabilities = lambda: {"avx2": True}
torch.manual_seed(0)
plain, inputs = torch.nn.Linear(256, 64).requires_grad_(False), torch.randn(9, 256)
inputs[:, 7] = 60
inputs[0] *= 1000
plain.weight[:, 7] = 0
errors = int8.Int8Linear(*int8.quantise(plain.weight), plain.bias)(inputs) - plain(inputs)
print((errors.std(1) / plain(inputs).std(1)).max().item())
"""


@needs_int8
@pytest.mark.parametrize("instructions", ["ALL", "AVX2"])
def test_a_huge_channel_or_token_does_not_drown_the_rest(instructions):
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}
    command = [sys.executable, "-c", _ERROR_WITH_AN_OUTLIER, instructions]
    assert float(subprocess.check_output(command, env=environment)) < 0.12


@needs_int8
def test_the_8_bit_copy_is_near_the_model_is_made_once_and_is_made_again_if_damaged(plain, saved, tmp_path):
    first = loading.load_network(saved, "cpu").run(ROWS)
    wanted = LocalNetwork(deepcopy(plain)).run(ROWS)
    assert np.corrcoef(np.concatenate(first), np.concatenate(wanted))[0, 1] > 0.99
    [copy] = tmp_path.glob("cache/int8/*.safetensors")
    made = copy.stat()
    assert largest_difference(loading.load_network(saved, "cpu").run(ROWS), first) == 0
    assert copy.stat().st_mtime_ns == made.st_mtime_ns
    os.truncate(copy, made.st_size // 2)
    assert largest_difference(loading.load_network(saved, "cpu").run(ROWS), first) == 0
    assert copy.stat().st_size == made.st_size


@needs_int8
def test_new_weights_replace_the_copy(saved, tmp_path):
    loading.load_network(saved, "cpu")
    [old] = tmp_path.glob("cache/int8/*.safetensors")
    os.utime(tmp_path / "model/model.safetensors", (0, 0))
    loading.load_network(saved, "cpu")
    [new] = tmp_path.glob("cache/int8/*.safetensors")
    assert new != old


@needs_int8
def test_a_cache_that_cannot_be_written_does_not_stop_the_model(saved, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert len(loading.load_network(saved, "cpu").run(ROWS)) == len(ROWS)
