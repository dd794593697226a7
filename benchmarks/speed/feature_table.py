"""Every feature against every interface."""

from collections.abc import Iterable, Iterator

from benchmarks.speed.features import FEATURES
from benchmarks.speed.inputs import SIZES
from benchmarks.speed.markdown import duration, table
from benchmarks.speed.measuring import Failure, Timing
from benchmarks.speed.results import Results

_COLUMNS = {"cli": "Command line", "python": "Python", "mcp": "MCP", "chat": "Chat", "plain": "Plain pass"}
_NOT_OFFERED = "–"


def feature_table(results: Results) -> str:
    return table(["Feature", "Small / large", *_COLUMNS.values()], _rows(results))


def _rows(results: Results) -> Iterator[list[str]]:
    measured, workloads = {name for name, _, _ in results.timings}, [results.workloads[size] for size in SIZES]
    for name, feature in FEATURES.items():
        if feature.size and name in measured:
            offered = (*feature.interfaces, *["plain"] * bool(feature.passages))
            cells = [
                _cell(results.timings.get((name, column, size)) for size in SIZES)
                if column in offered
                else _NOT_OFFERED
                for column in _COLUMNS
            ]
            yield [feature.label, f"{_pair(map(feature.size, workloads))} {feature.unit}", *cells]
    if results.reports:
        reports = [results.reports.get(size) for size in SIZES]
        cell = _cell(r if r is None or isinstance(r, Failure) else Timing([r.seconds["overview"]]) for r in reports)
        students = f"{_pair(workload.students for workload in workloads)} students"
        yield ["Report", students, *(cell if column == "chat" else _NOT_OFFERED for column in _COLUMNS)]


def _cell(timings: Iterable[Timing | Failure | None]) -> str:
    return " / ".join(
        "not run" if timing is None else "FAILED" if isinstance(timing, Failure) else duration(timing.median)
        for timing in timings
    )


def _pair(sizes: Iterable[int]) -> str:
    return " / ".join(f"{size:,}" for size in sizes)
