"""Finds and runs third-party clients."""

import contextlib
import importlib.metadata
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness.drives import files

CLIENT_SECONDS = 180


def _missing(client):
    message = f"{client} is not installed; .ci/clients.yml lists every client"
    if os.environ.get("CAIRN_REQUIRE_CLIENTS") == "1":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def need_program(name, also_in=None):
    """Looks beside this Python first, so that its environment need not be activated."""
    found = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    return found or shutil.which(name, path=also_in) or _missing(name)


def need_package(name, at_least=(0,)):
    try:
        version = importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        _missing(name)
    if tuple(map(int, re.findall(r"\d+", version))) < at_least:
        _missing(f"{name} {'.'.join(map(str, at_least))} or later")


def run(command, environment, *, status=0):
    """Returns the standard output. A client that hangs is ended together with its workers."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, start_new_session=True) as process:
        try:
            output, errors = process.communicate(timeout=CLIENT_SECONDS)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == status, (output[-2000:] + errors[-6000:]).decode(errors="replace")
    return output


def read_tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in files(folder)}
