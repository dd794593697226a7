"""What only a card can show. These tests need no weights, and are skipped without CUDA."""

from copy import deepcopy

import numpy as np
import pytest
import torch

from clozebot.tools import ModelError
from clozebot.tools.mlm import loading
from clozebot.tools.mlm.network import LocalNetwork
from model_rows import rows_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")
RAGGED = (20, 3, 9, 14, 9, 70)


def scores(network, rows):
    return np.concatenate(network.run(rows))


@pytest.mark.parametrize("lengths", [RAGGED, (9, 9), (3,)])
@pytest.mark.parametrize("task", ["predict", "attend", "embed"])
def test_the_card_gives_the_cpus_scores(plain, saved, task, lengths):
    rows = rows_of(task, lengths)
    wanted = scores(LocalNetwork(deepcopy(plain)), rows)
    assert abs(scores(LocalNetwork(deepcopy(plain).cuda()), rows) - wanted).max() < 1e-3
    held = torch.cuda.memory_allocated()
    by_default = loading.load_network(saved)
    assert torch.cuda.memory_allocated() > held
    assert abs(scores(by_default, rows) - wanted).mean() < 0.1 * wanted.std()


@pytest.fixture
def leave_room():
    """Caps what this process may take beyond what it holds."""

    def leave(size):
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + size) / torch.cuda.mem_get_info()[1])

    yield leave
    torch.cuda.set_per_process_memory_fraction(1.0)


def test_a_full_card_halves_the_batch(plain, leave_room):
    network, rows = LocalNetwork(deepcopy(plain).cuda()), rows_of("attend", RAGGED * 200)
    wanted, refusals = scores(network, rows), torch.cuda.memory_stats()["num_ooms"]
    leave_room(24 * 2**20)
    assert abs(scores(network, rows) - wanted).max() < 1e-3
    assert torch.cuda.memory_stats()["num_ooms"] > refusals


def test_a_card_that_is_not_there_is_refused_in_words(saved):
    with pytest.raises(ModelError, match="Check the device"):
        loading.load_network(saved, f"cuda:{torch.cuda.device_count()}")
