"""Measures, copies and damages a server's drive folders."""

import contextlib
import hashlib
import os
import random
import shutil
import subprocess
import uuid
from pathlib import Path

from harness.data import KIB, MIB

BALLAST = "ballast"  # space that a drive holds back; it is never read


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / BALLAST)


def shard_files(drives):
    """The server may be deleting files meanwhile."""
    walks = (os.walk(drive / "shards") for drive in drives)
    return sorted(Path(folder, name) for walk in walks for folder, _, names in walk for name in names)


def metadata_holders(drives):
    return [drive for drive in drives if files(drive / "metadata")]


def shard_bytes(drives):
    """The disk space under shards/. The server may be deleting files meanwhile."""
    total = 0
    for path in shard_files(drives):
        with contextlib.suppress(FileNotFoundError):
            total += path.stat().st_blocks * 512
    return total


def fingerprint(drives):
    """Changes when anything on the drives is made, removed or written."""

    def mark(path):
        return path.stat().st_mtime_ns, hashlib.md5(b"" if path.name == BALLAST else path.read_bytes()).hexdigest()

    return {path: mark(path) if path.is_file() else None for drive in drives for path in drive.rglob("*")}


def copy_drives(sources, folder):
    subprocess.run(["cp", "--archive", "--sparse=always", *sources, folder], check=True)


def empty(folder):
    shutil.rmtree(folder)
    folder.mkdir()


def take_away(folder):
    """Makes the folder vanish in one step, which is safe beside a server's writes. Returns where it went."""
    return folder.rename(folder.with_name(f"{folder.name}-{uuid.uuid4().hex[:8]}"))


def swap(folder):
    take_away(folder)
    folder.mkdir()


def wipe(folder):
    """Empties the folder, which stays the one that a server has open."""
    for path in list(folder.iterdir()):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def xor_into(path, offset, mask):
    with path.open("r+b", buffering=0) as file:
        old = os.pread(file.fileno(), len(mask), offset)
        os.pwrite(file.fileno(), bytes(a ^ b for a, b in zip(old, mask, strict=True)), offset)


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
