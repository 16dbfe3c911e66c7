"""Makes a server's reads from one drive late, with the library that the benchmark uses."""

import subprocess

from harness.clients import need_program
from harness.server import REPOSITORY


def start_with_slow_drive(server, drive, *, seconds):
    """Only this start is affected."""
    source, library = REPOSITORY / "bench" / "slow_drive.cpp", server.folder / "slow_drive.so"
    subprocess.run([need_program("clang++-19"), "-std=c++20", "-shared", "-fPIC", source, "-o", library], check=True)
    usual = server.environment
    server.environment = usual | {
        "LD_PRELOAD": str(library),
        "SLOW_FOLDER": str(drive / "shards"),
        "SLOW_MILLISECONDS": str(round(seconds * 1000)),
    }
    server.start()
    server.environment = usual
