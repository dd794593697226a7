"""Measure a school's load and faults. The models must have been downloaded, by `clozebot doctor --download`.

load:    students take one quiz together, half on each platform, while the same process generates
crashes: the same quiz while the bot is killed again and again; fails if an answer is lost or counted twice
report:  a teacher's report on a class of 200, in a store of a million answers
"""

import argparse
import logging
import sys

from benchmarks.school import PACES, measure_crashes, measure_load, measure_report
from benchmarks.school.load import log

_PARTS = ("load", "crashes", "report")


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.school", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=_PARTS, help="default: all of them")
    parser.add_argument("--paces", nargs="+", choices=PACES, default=list(PACES), help="of the load (default: all)")
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--stand-in", action="store_true", help="keep a core busy, in place of a real generation")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    parts = [arguments.part] if arguments.part else _PARTS
    school = {"students": arguments.students, "has_models": not arguments.stand_in, "seed": arguments.seed}

    if "load" in parts:
        log.addHandler(logging.StreamHandler(sys.stdout))  # which prints each quiz's figures as it ends
        log.setLevel(logging.INFO)
        measure_load(arguments.paces, **school)
    if "report" in parts:
        print(measure_report(seed=arguments.seed), flush=True)
    if "crashes" in parts:
        print(crashes := measure_crashes(kills=arguments.kills, **school))
        return int(not crashes.audit.is_clean or crashes.kills < arguments.kills)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
