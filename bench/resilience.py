#!/usr/bin/env python3
"""Measure cairn when things go wrong, on six drives at 4+2, and print a table.

Run it from the project's root after a release build. It needs what compare.py needs.
"""

from __future__ import annotations

import argparse

import growth
import impaired_reads
import repair_rate
import trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    repair = commands.add_parser("repair", help="refilling emptied drives, against MinIO")
    repair.add_argument("--data", nargs="+", choices=repair_rate.DATA, default=list(repair_rate.DATA))
    repair.add_argument("--emptied", nargs="+", type=int, choices=(1, 2), default=[1, 2], help="how many drives")
    repair.set_defaults(measure=lambda given: repair_rate.measure(given.data, given.emptied))

    degraded = commands.add_parser("degraded", help="reads with two drives gone, against healthy")
    degraded.add_argument("--seconds", type=float, default=3)
    degraded.set_defaults(measure=lambda given: impaired_reads.degraded(given.seconds))

    slow = commands.add_parser("slow-drive", help="GET p99 with one drive delayed, against healthy")
    slow.add_argument("--seconds", type=float, default=4)
    slow.add_argument("--delay-ms", type=int, default=200)
    slow.add_argument("--connections", type=int, default=16, help="whole large objects use a quarter of them")
    slow.set_defaults(measure=lambda given: impaired_reads.slow_drive(given.seconds, given.delay_ms, given.connections))

    overwrite = commands.add_parser("overwrite", help="disk use after ten overwrites, against the coded size")
    overwrite.add_argument("--data", nargs="+", choices=growth.OVERWRITTEN, default=list(growth.OVERWRITTEN))
    overwrite.set_defaults(measure=lambda given: growth.overwrite(given.data))

    scale = commands.add_parser("scale", help="start-up and requests with many objects, against few")
    scale.add_argument("--few", type=int, default=100_000)
    scale.add_argument("--many", type=int, default=10_000_000)
    scale.add_argument("--size", type=int, default=256, help="in bytes; 10 million of 4096 need about 70 GB")
    scale.add_argument("--seconds", type=float, default=4)
    scale.set_defaults(measure=lambda given: growth.scale((given.few, given.many), given.size, given.seconds))

    arguments = parser.parse_args()
    trials.print_table(arguments.measure(arguments))


if __name__ == "__main__":
    main()
