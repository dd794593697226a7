"""The project's targets, and what was measured for each. A row is left out if it lacks a measurement."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.school import CrashFigures, LoadFigures, ReportFigures
from benchmarks.speed.features import FEATURES
from benchmarks.speed.markdown import duration, table
from benchmarks.speed.measuring import Timing
from benchmarks.speed.results import Results


class _Row(NamedTuple):
    work: str
    target: str
    measured: str
    is_met: bool


def target_table(results: Results) -> str:
    rows = [*_model_work(results), *_waits(results), *_school(results)]
    return table(["Work", "Target", "Measured", "Met"], ([*row[:3], "yes" if row.is_met else "**no**"] for row in rows))


def _timing(results: Results, feature: str, interface: str, size: str = "small") -> Timing | None:
    timing = results.timings.get((feature, interface, size))
    return timing if isinstance(timing, Timing) else None


def _model_work(results: Results) -> Iterator[_Row]:
    small, large = results.workloads["small"], results.workloads["large"]
    for feature, work in (
        ("generate", f"Generation, warm, {small.words} words"),
        ("judge", f"Local judge, {small.items} items"),
    ):
        if (ours := _timing(results, feature, "python")) and (plain := _timing(results, feature, "plain")):
            passes = median(own / unit for own, unit in zip(ours.seconds, plain.seconds, strict=False))
            yield _Row(work, "at most 5 plain passes", f"{passes:.1f} ({duration(ours.median)})", passes <= 5)
    if (short := _timing(results, "generate", "python")) and (long := _timing(results, "generate", "python", "large")):
        work, times = f"{large.words:,} words against {small.words}", long.median / short.median
        yield _Row(f"{work}: time", "at most 12 times", f"{times:.1f} times ({duration(long.median)})", times <= 12)
        growth = long.peak_megabytes / short.peak_megabytes - 1
        peaks = f"{growth:+.0%} ({long.peak_megabytes:,.0f} MB against {short.peak_megabytes:,.0f})"
        yield _Row(f"{work}: peak memory", "within 25%", peaks, growth <= 0.25)


def _waits(results: Results) -> Iterator[_Row]:
    for feature, interface, place, limit_seconds in (
        ("progress", "cli", "", 1),
        ("help", "cli", "", 1),
        ("refusal", "cli", "", 1),
        ("loading", "cli", "", 10),
        ("again", "cli", ", whole command", 1),
        ("again", "chat", ", in chat", 1),
        ("suggest", "chat", ", in chat", 1),
        ("replace", "chat", ", in chat", 1),
    ):
        if timing := _timing(results, feature, interface):
            work, target = FEATURES[feature].label + place, f"under {limit_seconds} s"
            yield _Row(work, target, duration(timing.median), timing.median < limit_seconds)


def _school(results: Results) -> Iterator[_Row]:
    if isinstance(load := results.load, LoadFigures):
        work = "Peak memory of a process that generates and quizzes"
        yield _Row(work, "at most 3 GB", f"{load.peak_megabytes / 1_000:.2f} GB", load.peak_megabytes <= 3_000)
        yield _Row(
            f"Answer to feedback, {load.students} students, while generating",
            "p99 under 100 ms, no acknowledgement late",
            f"{load.p99_ms:.0f} ms, {load.late_acknowledgements} late, {load.refusals} refused",
            load.p99_ms < 100 and not (load.late_acknowledgements or load.refusals),
        )
    if isinstance(crashes := results.crashes, CrashFigures):
        audit = crashes.audit
        yield _Row(
            f"`kill -9` {crashes.kills} times, {crashes.students} students",
            "no answer lost or counted twice",
            f"{audit.lost} lost and {audit.counted_twice} twice, of {audit.answers_shown:,}",
            audit.is_clean,
        )
    if isinstance(report := results.reports.get("large"), ReportFigures):
        seconds = report.seconds["overview"]
        work = f"Report on {report.students} students, among {report.answers:,} answers"
        yield _Row(work, "under 1 s", duration(seconds), seconds < 1)
