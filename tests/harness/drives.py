"""Measures, copies and damages a server's drive folders."""

import contextlib
import hashlib
import os
import random
import shutil
import subprocess
from pathlib import Path

from harness.data import KIB, MIB


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def shard_bytes(drives):
    """The disk space under shards/. The server may be deleting files meanwhile."""
    total = 0
    for drive in drives:
        for folder, _, names in os.walk(drive / "shards"):
            for name in names:
                with contextlib.suppress(FileNotFoundError):
                    total += Path(folder, name).stat().st_blocks * 512
    return total


def fingerprint(drives):
    """Changes when anything on the drives is made, removed or written."""
    return {
        path: (path.stat().st_mtime_ns, hashlib.md5(path.read_bytes()).hexdigest()) if path.is_file() else None
        for drive in drives
        for path in drive.rglob("*")
    }


def copy_drives(sources, folder):
    subprocess.run(["cp", "--archive", "--sparse=always", *sources, folder], check=True)


def empty(folder):
    shutil.rmtree(folder)
    folder.mkdir()


def flip_bytes(folder):
    """Changes a byte in each file, and more about every 20 KiB, so that some blocks stay sound."""
    for path in files(folder):
        chance = random.Random(f"{folder.name}/{path.name}")
        size = path.stat().st_size
        with path.open("r+b", buffering=0) as file:
            for offset in chance.sample(range(size), min(size, 1 + size // (20 * KIB))):
                byte = os.pread(file.fileno(), 1, offset)[0]
                os.pwrite(file.fileno(), bytes([byte ^ chance.randrange(1, 256)]), offset)


def overwrite_with_noise(folder, start=0):
    """Overwrites each file from `start` to its end."""
    for path in files(folder):
        noise = random.Random(f"{folder.name}/{path.name}").randbytes(MIB)
        size = path.stat().st_size
        with path.open("r+b", buffering=0) as file:
            for offset in range(start, size, MIB):
                os.pwrite(file.fileno(), noise[: size - offset], offset)
