"""Time the networks' share of making a test, alone and merged, beside one stock pass per word on the same device.

python -m benchmarks.gpu                 # the real weights
python -m benchmarks.gpu --random        # the same shapes, with nothing to download
python -m benchmarks.gpu --record FILE   # after a change to the method: note the calls that this passage needs
"""

import argparse
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import torch
from benchmarks.gpu.shapes import NAMES, stock_model
from benchmarks.gpu.workload import Call, record, replay
from transformers import PreTrainedModel

from clozebot.tools.mlm.loading import best_device, best_dtype
from clozebot.tools.mlm.network import LocalNetwork
from clozebot.tools.mlm.rows import Network
from clozebot.tools.mlm.sharing import Merging, run_rows


def seconds(work: Callable[[], object]) -> float:
    """Every piece of work here ends by copying results to the host, so none is still queued on the card."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def make_test(networks: Mapping[str, Network], calls: Sequence[Call]) -> None:
    for model, rows in calls:
        run_rows(networks[model], rows)


@torch.inference_mode()
def pass_per_word(stock: PreTrainedModel, tokens: Sequence[int], words: int) -> None:
    for _ in range(words):
        stock(torch.tensor([tokens], device=stock.device)).logits[0, 1].cpu()


def in_precision(stock: PreTrainedModel, device: torch.device) -> PreTrainedModel:
    """As `from_pretrained` does, this leaves the buffers in float32."""
    model = deepcopy(stock)
    for parameter in model.parameters():
        parameter.data = parameter.data.to(best_dtype(device))
    return torch.nn.Module.to(model, device)


def measure(device: torch.device, *, random: bool, layers: int | None, passages: int, repeats: int) -> dict[str, str]:
    stock = {role: stock_model(role, random=random, layers=layers) for role in NAMES}
    networks = {role: Merging(LocalNetwork(in_precision(model, device))) for role, model in stock.items()}
    words, calls = replay(seed=0)
    figures = {}
    for role, model in stock.items():
        rows = next(call.rows for call in calls if call.model == role)[:4]
        ours, on_cpu = (np.concatenate(n.run(rows)) for n in (networks[role], LocalNetwork(deepcopy(model))))
        figures[f"Mean distance from float32 on the CPU, {role}"] = f"{abs(ours - on_cpu).mean():.3f} nats"

    make_test(networks, calls)
    alone = statistics.median(seconds(partial(make_test, networks, calls)) for _ in range(repeats))
    workloads = [replay(seed)[1] for seed in range(passages)]
    with ThreadPoolExecutor(passages) as threads:
        merged = statistics.median(
            seconds(lambda: list(threads.map(partial(make_test, networks), workloads))) for _ in range(repeats)
        )
    plain, tokens = torch.nn.Module.to(stock["proposer"], device), calls[0].rows[0].tokens
    pass_per_word(plain, tokens, 1)
    loop = seconds(partial(pass_per_word, plain, tokens, words))
    return figures | {
        f"Model time for {words} words": f"{1000 * alone:.0f} ms",
        f"With {passages} passages at once": f"{passages / merged:.2f} passages a second",
        "One stock float32 pass per word": f"{1000 * loop:.0f} ms, or {loop / alone:.1f} times as long",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", type=torch.device, default=best_device())
    parser.add_argument("--random", action="store_true", help="randomly initialised models of the same shapes")
    parser.add_argument("--layers", type=int, help="with --random: shallower models, to try this script on a CPU")
    parser.add_argument("--passages", type=int, default=32, help="how many are made at once")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--record", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    if arguments.record:
        record(arguments.record.read_text(encoding="utf-8"))
        return
    if arguments.layers and not arguments.random:
        parser.error("--layers needs --random")
    device = arguments.device
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    weights = "random" if arguments.random else "real"
    print(f"{name}, {best_dtype(device)}, {weights} weights, {arguments.layers or 'all'} layers\n")
    options = {name: getattr(arguments, name) for name in ("random", "layers", "passages", "repeats")}
    for label, figure in measure(device, **options).items():
        print(f"{label:52}{figure}")


if __name__ == "__main__":
    main()
