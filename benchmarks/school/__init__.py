"""A school's load and faults, on a real `clozebot serve` and the fake Discord and Slack of the tests.

`measure_load`, `measure_crashes` and `measure_report` return the figures that `python -m benchmarks.school` prints.
"""

from benchmarks.school.crashes import CrashFigures, measure_crashes
from benchmarks.school.load import LoadFigures, measure_load
from benchmarks.school.paces import PACES
from benchmarks.school.report import ReportFigures, measure_report

__all__ = ["PACES", "CrashFigures", "LoadFigures", "ReportFigures", "measure_crashes", "measure_load", "measure_report"]
