"""What the resilience benchmarks share: a server with data in it, ways to harm it, and a table."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import servers
from compare import Figures, s3load

Table = list[list[str]]  # the first line is the head
KIB = 1024
MIB = 1024 * KIB
PORT = 9420
UNTIL_DONE = "--seconds 86400"


@dataclass(frozen=True)
class DataSet:
    name: str
    size: int
    count: int

    @property
    def total_bytes(self) -> int:
        return self.size * self.count

    def run(self, server: servers.Server, op: str, options: str) -> Figures:
        connections = "" if "--connections" in options else f"--connections {16 if self.size > MIB else 64}"
        figures = s3load(
            server, f"{op} --prefix {self.name} --size {self.size} --count {self.count} {connections} {options}"
        )
        print(op, self.name, json.dumps(figures), file=sys.stderr)
        return figures

    def write(self, server: servers.Server) -> Figures:
        return self.run(server, "put", UNTIL_DONE)

    def read_back(self, server: servers.Server) -> Figures:
        return self.run(server, "get", f"--once {UNTIL_DONE}")


@contextlib.contextmanager
def holding(name: str, *data: DataSet) -> Iterator[servers.Server]:
    with servers.running(name, PORT) as server:
        s3load(server, "bucket --count 1 --connections 1")
        for each in data:
            each.write(server)
        os.sync()
        yield server


def drive(server: servers.Server, number: int) -> Path:
    return server.folder / f"drive{number}"


def take_away(folder: Path) -> None:
    """Renames it, as deleting its files would keep the disk busy during the measurement."""
    folder.rename(folder.with_name(f"{folder.name}-gone"))


def stop(server: servers.Server) -> None:
    server.process.terminate()
    server.process.wait(60)


def cairn_binary() -> str:
    return str(Path(os.environ.get("CAIRN", "build/cairn")).resolve())


def restart_cairn(server: servers.Server, settings: str = "{}", environment: dict[str, str] | None = None) -> None:
    """Unlike servers.restart, it makes no folder in the place of a drive that is gone."""
    stop(server)
    config = server.folder / "cairn.yaml"
    config.write_text(settings)
    command = [cairn_binary(), "server", "--listen", f"127.0.0.1:{server.port}", "--config", str(config)]
    command += [str(drive(server, number)) for number in range(6)]
    keys = {"CAIRN_ROOT_ACCESS_KEY": servers.ACCESS_KEY, "CAIRN_ROOT_SECRET_KEY": servers.SECRET_KEY}
    server.process = servers.spawn(command, server.port, server.folder, keys | (environment or {})).process


def cairn_status(server: servers.Server) -> Any:
    command = [cairn_binary(), "status", "--json"]
    return json.loads(subprocess.run(command, env=server.client_environment(), check=True, capture_output=True).stdout)


def time_when(condition: Callable[[], bool], what: str, pause: float, seconds: float = 600) -> float:
    """The time of day, as files' times are."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError(f"waited {seconds} s for {what}")
        time.sleep(pause)
    return time.time()


def print_table(table: Sequence[Sequence[str]]) -> None:
    head, *rows = table
    for cells in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(cells) + " |")
