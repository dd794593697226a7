"""One process that holds every served model. Ray Serve starts it, watches it, and replaces it if it dies."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ray import serve
from ray.serve._private import replica as ray_replica
from ray.util import get_node_ip_address

from clozebot.bot.backend.merging import Job, Outcome, batch_size, run_merged
from clozebot.tools.errors import ModelError
from clozebot.tools.mlm.rows import MAX_ROW_TOKENS
from clozebot.tools.mlm.wire import Catalogue, ServedModel


class Replica:
    def __init__(self, models: Sequence[str], device: str | None, threads: int) -> None:
        import torch  # here, because the gateway's process imports this module too

        from clozebot.tools.mlm.loading import load_network

        _listen_on_node_address()
        torch.set_num_threads(threads)
        # Always the same thread, as each that calls torch gets its own team of OpenMP threads.
        self._worker = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(threads,))
        self._networks = {name: load_network(name, device) for name in models}
        self._catalogue = {
            name: ServedModel(network.tasks, network.vocabulary_size, max(network.batch_tokens, MAX_ROW_TOKENS))
            for name, network in self._networks.items()
        }
        largest = max(model.batch_tokens for model in self._catalogue.values())
        self.run.set_max_batch_size(largest)  # type: ignore[attr-defined]
        self._suspects: set[str] = set()

    async def catalogue(self) -> Catalogue:
        return self._catalogue

    # An idle replica starts at once. Whatever arrives while it works makes up the next batch.
    @serve.batch(batch_wait_timeout_s=0, batch_size_fn=batch_size)
    async def run(self, jobs: list[Job]) -> list[Outcome]:
        outcomes = await asyncio.wrap_future(self._worker.submit(run_merged, self._networks, jobs))
        self._suspects |= {job.model for job, got in zip(jobs, outcomes, strict=True) if isinstance(got, ModelError)}
        return outcomes

    async def check_health(self) -> None:
        """A CUDA fault spoils every later call, so a model that has failed must show that it still works."""
        for name in list(self._suspects):
            await asyncio.wrap_future(self._worker.submit(self._networks[name].run, [self._catalogue[name].trial_row]))
            self._suspects.discard(name)


def _listen_on_node_address() -> None:
    """After the constructor, Serve opens a gRPC port on every interface, and no setting narrows that."""
    serve_replica: Any = ray_replica
    add_port = serve_replica.add_port_to_grpc_server
    host = get_node_ip_address()  # type: ignore[no-untyped-call]
    address = f"[{host}]:0" if ":" in host else f"{host}:0"
    serve_replica.add_port_to_grpc_server = lambda server, _: add_port(server, address)
