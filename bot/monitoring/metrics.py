"""Prometheus metrics. Every label comes from a fixed list, so none can hold a user's text or id."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.jobs import Ending, JobQueue, Kind, Outcome
from clozebot.bot.conversation.requests import Request
from clozebot.bot.conversation.screens import Screen
from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.monitoring.health import Platform
from clozebot.bot.store import Store
from clozebot.tools.llm import LLM

_JOB_SECONDS = (0.1, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320, 640)
# The platforms allow 3 s for an acknowledgement.
_REQUEST_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._ended = Counter("clozebot_jobs_ended", "Jobs that ended", ["kind", "outcome"], registry=self.registry)
        self._waits = self._histogram("job_wait", "A job's time in the queue", ["kind"], _JOB_SECONDS)
        self._runs = self._histogram("job_run", "A job's time once its turn came", ["kind"], _JOB_SECONDS)
        self._requests = self._histogram(
            "request", "From an event to its first screen sent", ["platform", "event"], _REQUEST_SECONDS
        )
        # A series that appears with its first event would hide that event from `rate`.
        for kind in Kind:
            self._waits.labels(kind)
            self._runs.labels(kind)
            for outcome in Outcome:
                self._ended.labels(kind, outcome)

    def watch(self, jobs: JobQueue, platforms: Sequence[Platform], llm: LLM | None) -> None:
        self.registry.register(_Present(jobs, platforms, llm))

    def job_ended(self, ending: Ending) -> None:
        self._ended.labels(ending.kind, ending.outcome).inc()
        self._waits.labels(ending.kind).observe(ending.wait_seconds)
        if ending.run_seconds is not None:
            self._runs.labels(ending.kind).observe(ending.run_seconds)

    def request_answered(self, request: Request, seconds: float) -> None:
        self._requests.labels(request.member.platform, type(request.event).__name__.lower()).observe(seconds)

    def _histogram(self, name: str, meaning: str, labels: list[str], buckets: Sequence[float]) -> Histogram:
        return Histogram(f"clozebot_{name}_seconds", meaning, labels, buckets=buckets, registry=self.registry)


@dataclass(eq=False)
class _Present:
    """What is read at each scrape, on the event loop."""

    jobs: JobQueue
    platforms: Sequence[Platform]
    llm: LLM | None

    def collect(self) -> Iterator[Metric]:
        jobs = GaugeMetricFamily("clozebot_jobs", "Jobs in the queue", labels=["kind", "state"])
        for kind in Kind:
            jobs.add_metric([kind, "waiting"], self.jobs.count(kind, running=False))
            jobs.add_metric([kind, "running"], self.jobs.count(kind, running=True))
        yield jobs
        connected = GaugeMetricFamily("clozebot_platform_connected", "1 while connected", labels=["platform"])
        for platform in self.platforms:
            connected.add_metric([platform.name], platform.is_connected)
        yield connected
        yield CounterMetricFamily("clozebot_llm_tokens", "LLM tokens spent", self.llm.meter.used if self.llm else 0)


class TimedConversation(Conversation):
    """Times the first screen, since the last may come minutes later, after a job."""

    def __init__(self, store: Store, tools: Toolbox, jobs: JobQueue, metrics: Metrics) -> None:
        super().__init__(store, tools, jobs)
        self._metrics = metrics

    async def handle(self, request: Request) -> None:
        started, is_answered = time.monotonic(), False

        async def show(screen: Screen) -> None:
            nonlocal is_answered
            await request.show(screen)
            if not is_answered:
                is_answered = True
                self._metrics.request_answered(request, time.monotonic() - started)

        await super().handle(replace(request, show=show))
