"""How fast cairn and MinIO refill drives that were swapped for empty ones while serving.

The time that either takes to notice is left out. Where their clocks cannot be the same, they favour MinIO: its time
runs from the bucket's folder appearing to the last object being written, and cairn's from the new label appearing to
`cairn status` saying healthy, which includes copying the metadata.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import servers
import trials
from trials import KIB, MIB, DataSet, Table

DATA = {each.name: each for each in (DataSet("4k", 4 * KIB, 15_000), DataSet("64m", 64 * MIB, 32))}


def time_cairn(server: servers.Server, drives: list[Path], _: DataSet) -> float:
    def labelled() -> list[bool]:
        return [(drive / "label").exists() for drive in drives]

    def healthy() -> bool:
        status = trials.cairn_status(server)
        repair = status["repair"]
        return all(labelled()) and status["healthy"] and repair["rebuilt_bytes"] > 0 and not repair["moving"]

    started = trials.time_when(lambda: any(labelled()), "cairn to notice", pause=0.002)
    return trials.time_when(healthy, "cairn to repair", pause=0.03) - started


def time_minio(server: servers.Server, drives: list[Path], data: DataSet) -> float:
    def records() -> list[Path]:
        return [path for drive in drives for path in (drive / "bench").rglob("xl.meta")]

    def healed() -> bool:
        # Counting files would slow the healing, so it waits until MinIO's log says that a drive is done.
        return "is finished" in (server.folder / "log").read_text() and len(records()) == data.count * len(drives)

    started = trials.time_when(lambda: any((drive / "bench").exists() for drive in drives), "MinIO to notice", 0.01)
    trials.time_when(healed, "MinIO to heal", pause=1)
    return max(path.stat().st_ctime for path in records()) - started


TIMERS: dict[str, Callable[[servers.Server, list[Path], DataSet], float]] = {"cairn": time_cairn, "minio": time_minio}


def seconds_to_repair(name: str, data: DataSet, emptied: int) -> float:
    with trials.holding(name, data) as server:
        servers.empty_page_cache(server)
        drives = [trials.drive(server, number) for number in range(emptied)]
        for drive in drives:
            trials.take_away(drive)
            drive.mkdir()
        seconds = TIMERS[name](server, drives, data)

        # Without two other drives, every read needs what was rebuilt.
        trials.stop(server)
        for number in (2, 3):
            trials.take_away(trials.drive(server, number))
        servers.restart(name, server)
        data.read_back(server)
        return seconds


def measure(data_sets: list[str], emptied_counts: list[int]) -> Table:
    table = [["objects", "drives emptied", *TIMERS, "cairn / minio", "goal"]]
    for data in (DATA[name] for name in data_sets):
        for emptied in emptied_counts:
            seconds = {name: seconds_to_repair(name, data, emptied) for name in TIMERS}
            cells = [
                f"{each:.2f} s, {data.count / each:,.0f} objects/s, {data.total_bytes / each / 1e6:,.0f} MB/s"
                for each in seconds.values()
            ]
            ratio = seconds["minio"] / seconds["cairn"]
            table.append([f"{data.count:,} of {data.name}", str(emptied), *cells, f"{ratio:.1f}x", "2x"])
    return table
