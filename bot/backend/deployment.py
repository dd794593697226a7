"""The replicas as the gateway sees them: deployed on Ray Serve, watched, and given work."""

import asyncio
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import ray
from ray import serve
from ray.exceptions import RayError
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle
from ray.serve.schema import ApplicationStatus

from clozebot.bot.backend.gateway import ReplicaLostError
from clozebot.bot.backend.merging import cut_into_jobs
from clozebot.bot.backend.placement import Placement
from clozebot.bot.backend.replica import Replica
from clozebot.bot.threads import in_daemon_thread
from clozebot.tools.errors import ClozebotError, ModelError
from clozebot.tools.mlm import wire
from clozebot.tools.mlm.rows import Row, Scores

log = logging.getLogger(__name__)

_JOBS_PER_REPLICA = 32
_WATCH_SECONDS = 0.5
_RAY_ANSWER_SECONDS = 40  # after 60, Ray ends this process itself, and leaves its own behind
_CPU_CLAIM = 0.01  # enough to stay off a head node that offers no CPU, and too little to be kept waiting
_RAY_FAULTS = (RayError, RayServeException)
_QUIET = {"log_level": "WARNING", "enable_access_log": False}


@contextmanager
def deployed(name: str, models: Sequence[str], placement: Placement, *, is_shared: bool) -> Iterator[Deployment]:
    """Entered while the models still load. A shared cluster is left as it was found; our own just goes down."""
    replicas = serve.deployment(
        Replica,
        num_replicas=placement.replicas,
        ray_actor_options={"num_cpus": _CPU_CLAIM, "num_gpus": placement.gpu_share},
        max_ongoing_requests=_JOBS_PER_REPLICA,
        max_constructor_retry_count=1,  # at the first start only: later, Serve keeps trying
        health_check_period_s=2,
        graceful_shutdown_wait_loop_s=0.1,
        logging_config=_QUIET,
    )
    target = serve.RunTarget(replicas.bind(list(models), placement.device, placement.threads), name, route_prefix=None)
    logging.getLogger("ray.serve").addFilter(lambda record: record.levelno >= logging.WARNING)  # Serve resets levels
    serve.start(proxy_location="Disabled", logging_config=_QUIET)
    try:
        [handle] = serve.run_many([target], wait_for_applications_running=False)
        yield Deployment(name, handle, placement.replicas)
    finally:
        if is_shared:
            with suppress(*_RAY_FAULTS):
                serve.delete(name)
                if not serve.status().applications:
                    serve.shutdown()  # type: ignore[no-untyped-call]


class Deployment:
    def __init__(self, name: str, handle: DeploymentHandle[Any], wanted: int) -> None:
        self.catalogue: wire.Catalogue = {}
        self.ready, self.wanted = 0, wanted
        self._name, self._handle = name, handle
        self._one_replica: wire.Catalogue = {}

    async def watch(self) -> None:
        """Keep `ready` and `catalogue` current until cancelled. Raises ClozebotError if no replica can run."""
        while True:
            try:
                ready = await asyncio.wait_for(in_daemon_thread(self._count_ready), _RAY_ANSWER_SECONDS)
            except (KeyError, TimeoutError, *_RAY_FAULTS) as error:
                raise ClozebotError("Ray stopped, or no longer has the models. Start the server again.") from error
            if ready and not self.catalogue:
                await self._read_catalogue()
            if self.catalogue and ready != self.ready:
                log.info("%d of %d replicas are ready", ready, self.wanted)
                self.ready = ready
            await asyncio.sleep(_WATCH_SECONDS)

    def _count_ready(self) -> int:
        # Serve goes on answering for a while after Ray's head has died, and this does not.
        ray.nodes()  # type: ignore[no-untyped-call]
        application = serve.status().applications[self._name]
        if application.status == ApplicationStatus.DEPLOY_FAILED:
            # Serve hands over the replica's exception only as the text of a traceback.
            reports = "\n".join(deployment.message for deployment in application.deployments.values())
            causes = re.findall(r"^[\w.]+(?:Error|Exception): (.+)", reports, re.MULTILINE)
            raise ModelError(causes[-1] if causes else "A replica died as it started. Check the free memory.")
        counts = (count for found in application.deployments.values() for count in found.replica_states.items())
        return sum(number for state, number in counts if state == "RUNNING")

    async def _read_catalogue(self) -> None:
        try:
            self._one_replica = await self._handle.catalogue.remote()
        except _RAY_FAULTS:
            return  # that replica has just died
        # Clients are told to send enough for all the replicas at once.
        self.catalogue = {
            name: wire.ServedModel(model.tasks, model.vocabulary_size, model.batch_tokens * self.wanted)
            for name, model in self._one_replica.items()
        }

    async def run(self, model: str, rows: Sequence[Row]) -> list[Scores]:
        """Cuts the rows into batches, so that one request can use every replica and others can slip in between."""
        jobs = cut_into_jobs(model, rows, self._one_replica[model].batch_tokens)
        responses = [self._handle.run.remote(job) for job in jobs]
        results: list[Scores] = []
        try:
            for response in responses:
                if isinstance(outcome := await response, ModelError):
                    raise outcome
                results += outcome
        except BaseException as error:
            for response in responses:
                response.cancel()  # type: ignore[no-untyped-call]
            if isinstance(error, _RAY_FAULTS):
                raise ReplicaLostError from error
            raise
        return results
