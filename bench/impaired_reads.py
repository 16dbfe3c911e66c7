"""What reads cost with two drives gone, and with one that is slow."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from pathlib import Path

import servers
import trials
from compare import Figures
from trials import KIB, MIB, DataSet, Table

TINY = DataSet("tiny", 4 * KIB, 60_000)
SAMPLE = DataSet("sample", 150 * KIB, 4_000)
SHARD = DataSet("shard", 64 * MIB, 12)
NO_CACHE = "cache: {size: 0}"


@dataclass(frozen=True)
class Read:
    name: str
    data: DataSet
    op: str
    unit: str = "per_s"  # a key of s3load's output


READS = [
    Read("get-4k", TINY, "get"),
    Read("get-150k", SAMPLE, "get"),
    Read("get-64m", SHARD, "get", "mb_per_s"),
    Read("range-150k", SHARD, "range"),
]


def run_reads(server: servers.Server, seconds: float, connections: int = 64) -> dict[Read, Figures]:
    return {
        read: read.data.run(
            server, read.op, f"--seconds {seconds} --connections {connections // (4 if read.unit != 'per_s' else 1)}"
        )
        for read in READS
    }


def warm_and_cold(server: servers.Server, seconds: float) -> dict[str, dict[Read, Figures]]:
    """Warm reads follow passes that fill the cache. For cold ones it is off, so that each goes to the drives."""
    trials.restart_cairn(server, NO_CACHE)
    servers.empty_page_cache(server)
    cold = run_reads(server, seconds)
    trials.restart_cairn(server)
    for data in (TINY, SAMPLE) * 2:
        data.read_back(server)
    run_reads(server, seconds)
    return {"warm": run_reads(server, seconds), "cold": cold}


def degraded(seconds: float) -> Table:
    with trials.holding("cairn", TINY, SAMPLE, SHARD) as server:
        healthy = warm_and_cold(server, seconds)
        trials.stop(server)
        for number in (0, 1):
            trials.take_away(trials.drive(server, number))
        impaired = warm_and_cold(server, seconds)
        status = trials.cairn_status(server)
        if status["losses_survivable"] != 0 or status["repair"]["rebuilt_bytes"] != 0:
            raise RuntimeError(f"the store was not as degraded as intended: {status}")
    table = [["row", "cache", "unit", "healthy", "two drives gone", "share", "goal"]]
    for cache in healthy:
        for read in READS:
            before, after = healthy[cache][read][read.unit], impaired[cache][read][read.unit]
            unit = "per s" if read.unit == "per_s" else "MB/s"
            table.append([read.name, cache, unit, f"{before:,.0f}", f"{after:,.0f}", f"{after / before:.0%}", "70%"])
    return table


def build_shim() -> Path:
    source, library = Path(__file__).with_name("slow_drive.cpp"), servers.CACHE / "slow_drive.so"
    servers.CACHE.mkdir(parents=True, exist_ok=True)
    subprocess.run(["g++", "-std=c++20", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


def slow_drive(seconds: float, delay_ms: int, connections: int) -> Table:
    """Both runs go through the shim, and so through cairn's threads instead of io_uring."""
    shim = build_shim()
    runs = []
    with trials.holding("cairn", TINY, SAMPLE, SHARD) as server:
        folder = (trials.drive(server, 0) / "shards").resolve()
        for delay in (0, delay_ms):
            environment = {"LD_PRELOAD": str(shim), "SLOW_FOLDER": str(folder), "SLOW_MILLISECONDS": str(delay)}
            trials.restart_cairn(server, NO_CACHE, environment)
            runs.append(run_reads(server, seconds, connections))
    table = [["row", "healthy", f"one drive {delay_ms} ms late", "p99 ratio", "goal"]]
    for read in READS:
        healthy, slowed = (run[read] for run in runs)
        cells = [f"p99 {each['p99_ms']:,.2f} ms, {each['per_s']:,.0f} per s" for each in (healthy, slowed)]
        table.append([read.name, *cells, f"{slowed['p99_ms'] / healthy['p99_ms']:.2f}x", "2x"])
    return table
