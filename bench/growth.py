"""How a store ages: its disk use after overwrites, and its speed as it holds more objects."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterable
from pathlib import Path

import servers
import trials
from trials import KIB, MIB, UNTIL_DONE, DataSet, Table

OVERWRITTEN = {
    each.name: each
    for each in (DataSet("4k", 4 * KIB, 60_000), DataSet("150k", 150 * KIB, 5_000), DataSet("16m", 16 * MIB, 48))
}
CODING = 6 / 4
QUIET_SECONDS = 8


def disk_bytes(folders: Iterable[Path]) -> int:
    total = 0
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for name in names:
                with contextlib.suppress(FileNotFoundError):
                    total += Path(parent, name).stat().st_blocks * 512
    return total


def seconds_to_settle(folders: list[Path]) -> float:
    started = changed = time.monotonic()
    used = disk_bytes(folders)
    while time.monotonic() < changed + QUIET_SECONDS:
        time.sleep(0.25)
        if (now := disk_bytes(folders)) != used:
            used, changed = now, time.monotonic()
    return changed - started


def overwrite(data_sets: list[str]) -> Table:
    table = [
        ["objects", "coded MB", "shards MB", "metadata MB", "settled in", "shards / coded", "both / coded", "goal"]
    ]
    for data in (OVERWRITTEN[name] for name in data_sets):
        with trials.holding("cairn", data) as server:
            for _ in range(10):
                data.write(server)
            drives = [trials.drive(server, number) for number in range(6)]
            seconds = seconds_to_settle([drive / "shards" for drive in drives])
            shards, metadata = (disk_bytes(drive / part for drive in drives) for part in ("shards", "metadata"))
            data.read_back(server)
        coded = data.total_bytes * CODING
        sizes = [f"{each / 1e6:,.0f}" for each in (coded, shards, metadata)]
        ratios = [f"{each / coded:.2f}x" for each in (shards, shards + metadata)]
        table.append([f"{data.count:,} of {data.name}", *sizes, f"{seconds:.0f} s", *ratios, "1.2x"])
    return table


def costs_with(data: DataSet, seconds: float) -> dict[str, float]:
    with trials.holding("cairn", data) as server:
        data.run(server, "get", f"--once --seconds {seconds}")  # warms up, in another order than is measured
        get = data.run(server, "get", f"--seconds {seconds}")
        page = data.run(server, "list", "--connections 1 --seconds 1")  # always at least one whole listing
        # Another seed gives new keys, spread among the old.
        put = DataSet(data.name, data.size, 50_000).run(server, "put", f"--seed 1000000 {UNTIL_DONE}")

        server.process.kill()
        server.process.wait()
        servers.empty_page_cache(server)
        started = time.monotonic()
        servers.restart("cairn", server)
        DataSet(data.name, data.size, 1).run(server, "get", "--once --connections 1")
        start_up = time.monotonic() - started
    return {
        "start-up after kill -9, to the first GET, s": start_up,
        "GET, µs each at 64 connections": 1e6 / get["per_s"],
        "PUT, µs each at 64 connections": 1e6 / put["per_s"],
        "listing page of 1,000, median ms": page["p50_ms"],
    }


def scale(counts: tuple[int, int], size: int, seconds: float) -> Table:
    few, many = (costs_with(DataSet("object", size, count), seconds) for count in counts)
    table = [[f"objects of {size:,} bytes", *(f"{count:,}" for count in counts), "ratio", "goal"]]
    for name in few:
        goal = "5 s" if name.startswith("start-up") else "2x"
        table.append([name, f"{few[name]:,.2f}", f"{many[name]:,.2f}", f"{many[name] / few[name]:.2f}x", goal])
    return table
