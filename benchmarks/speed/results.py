"""Takes the measurements that were asked for, one process at a time."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from benchmarks import school
from benchmarks.speed.features import FEATURES
from benchmarks.speed.inputs import SIZES, Workload
from benchmarks.speed.measuring import INTERFACES, Failure, Timing, in_new_process, time_features
from benchmarks.speed.through_commands import Commands

SCHOOL_PARTS = ("report", "load", "crashes")
"""They go through chat."""
CHOICES = ((*FEATURES, *SCHOOL_PARTS), tuple(INTERFACES), SIZES)
_STUDENTS, _KILLS = 500, 50


@dataclass
class Results:
    workloads: dict[str, Workload]
    timings: dict[tuple[str, str, str], Timing | Failure] = field(default_factory=dict)
    """By feature, interface and size."""
    reports: dict[str, school.ReportFigures | Failure] = field(default_factory=dict)
    load: school.LoadFigures | Failure | None = None
    crashes: school.CrashFigures | Failure | None = None

    @property
    def has_failure(self) -> bool:
        outcomes = [*self.timings.values(), *self.reports.values(), self.load, self.crashes]
        return any(isinstance(outcome, Failure) for outcome in outcomes)


def measure(workloads: dict[str, Workload], only: Collection[str] = (), scale: float = 1) -> Results:
    """Of each kind of `CHOICES`, those that `only` names, or all if it names none."""
    features, interfaces, sizes = ([name for name in kind if name in only] or kind for kind in CHOICES)
    results = Results(workloads)
    if {"generate", "loading"} & {*features}:
        # A first load converts the models, which would count as the start's time and the short passage's memory.
        print("Preparing the models…", file=sys.stderr)
        in_new_process(Commands().load_models)
    for interface in interfaces:
        for size in sizes:
            if names := [name for name in features if _is_timed(name, interface, size)]:
                found = _announced(f"{interface}, {size}", partial(time_features, interface, names, workloads[size]))
                for name in names:
                    results.timings[name, interface, size] = found if isinstance(found, Failure) else found[name]
    parts, students = features if "chat" in interfaces else (), max(2, round(_STUDENTS * scale))
    for size in sizes if "report" in parts else ():
        report = partial(
            school.measure_report, answers=workloads[size].stored_answers, students=workloads[size].students
        )
        results.reports[size] = _announced(f"report, {size}", report)
    if "load" in parts:
        results.load = _announced("load", partial(_usual_load, students))
    if "crashes" in parts:
        kills = max(1, round(_KILLS * scale))
        results.crashes = _announced("crashes", partial(school.measure_crashes, kills=kills, students=students))
    return results


def _is_timed(name: str, interface: str, size: str) -> bool:
    if (feature := FEATURES.get(name)) is None or (size == "large" and feature.size is None):
        return False
    return feature.passages is not None if interface == "plain" else interface in feature.interfaces


def _usual_load(students: int) -> school.LoadFigures:
    return school.measure_load(["usual"], students=students)["usual"]


def _announced[T](label: str, work: Callable[[], T]) -> T | Failure:
    print(f"Timing {label}…", file=sys.stderr)
    return in_new_process(work)
