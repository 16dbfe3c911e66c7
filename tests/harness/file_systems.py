"""Small ext4 file systems on loop devices, for tests that fill or unmount a drive. They need root."""

import contextlib
import errno
import os
import subprocess

import pytest

from harness.data import KIB, MIB


def _unavailable(why):
    message = f"cannot mount a small file system: {why}"
    if os.environ.get("CAIRN_REQUIRE_CLIENTS") == "1":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def _run(*command):
    try:
        subprocess.run(command, check=True, capture_output=True, text=True)
    except FileNotFoundError:
        _unavailable(f"{command[0]} is not installed")
    except subprocess.CalledProcessError as error:
        _unavailable(error.stderr.strip())


def mount(folder):
    _run("mount", "-o", "loop", folder.with_suffix(".ext4"), folder)


def unmount(folder):
    """Works while a server has files open there. The loop device goes when the last one closes."""
    subprocess.run(["umount", "--lazy", folder], check=True)


@contextlib.contextmanager
def small_file_system(folder, size):
    if os.geteuid() != 0:
        _unavailable("not running as root")
    folder.mkdir()
    image = folder.with_suffix(".ext4")
    with image.open("wb") as file:
        file.truncate(size)
    _run("mkfs.ext4", "-q", "-b", "4096", "-m", "0", "-N", "2048", "-J", "size=4", image)
    mount(folder)
    try:
        yield folder
    finally:
        if folder.is_mount():
            unmount(folder)


def fill_up(path):
    """Grows a file until its file system has no block left."""
    with path.open("ab") as file:
        for step in (16 * MIB, MIB, 64 * KIB, 4 * KIB):
            try:
                while True:
                    os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, step)
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
