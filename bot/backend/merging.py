"""Cutting large requests into batches, and running small ones as one batch without letting one fail another."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from clozebot.tools.errors import ModelError
from clozebot.tools.mlm.rows import Network, Row, Scores
from clozebot.tools.mlm.wire import LIMITS, parts

Outcome = list[Scores] | ModelError


class Job(NamedTuple):
    model: str
    rows: list[Row]


def cut_into_jobs(model: str, rows: Sequence[Row], batch_tokens: int) -> list[Job]:
    """Positions count too: each that is predicted takes memory for the whole vocabulary."""
    return [Job(model, part) for part in parts(rows, LIMITS._replace(tokens=batch_tokens, positions=batch_tokens))]


def batch_size(jobs: Sequence[Job]) -> int:
    rows = [row for job in jobs for row in job.rows]
    return max(sum(len(row.tokens) for row in rows), sum(len(row.positions) for row in rows))


def run_merged(networks: Mapping[str, Network], jobs: Sequence[Job]) -> list[Outcome]:
    """An outcome for each job, from one call to each network unless that call fails."""
    outcomes = {
        model: iter(_run(networks[model], [job for job in jobs if job.model == model]))
        for model in {job.model for job in jobs}
    }
    return [next(outcomes[job.model]) for job in jobs]


def _run(network: Network, jobs: Sequence[Job]) -> list[Outcome]:
    try:
        results = iter(network.run([row for job in jobs for row in job.rows]))
    except ModelError as error:
        failure = ModelError(str(error))  # without its traceback, which would keep the failed batch in memory
    except Exception as error:  # its message may quote a row
        failure = ModelError(f"{jobs[0].model} failed ({type(error).__name__}).")
    else:
        return [list(islice(results, len(job.rows))) for job in jobs]
    return [failure] if len(jobs) == 1 else [outcome for job in jobs for outcome in _run(network, [job])]
