"""Container runtimes forbid io_uring with a seccomp filter."""

import ctypes
import errno
import struct
from pathlib import Path

import pytest

from harness.data import SIZES, content
from harness.drives import empty

IO_URING_SETUP = 425  # on x86-64 and AArch64 alike
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2
BPF_LOAD_WORD, BPF_JUMP_IF_EQUAL, BPF_RETURN = 0x20, 0x15, 0x06
SECCOMP_RET_ERRNO, SECCOMP_RET_ALLOW = 0x0005_0000, 0x7FFF_0000


def forbidding_io_uring(error):
    """A function after which io_uring_setup fails with `error`, in the calling process and all that it runs."""
    instructions = [
        (BPF_LOAD_WORD, 0, 0, 0),  # the number of the system call
        (BPF_JUMP_IF_EQUAL, 0, 1, IO_URING_SETUP),
        (BPF_RETURN, 0, 0, SECCOMP_RET_ERRNO | error),
        (BPF_RETURN, 0, 0, SECCOMP_RET_ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in instructions))
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_ulong]

    def forbid():
        program = struct.pack("HP", len(instructions), ctypes.addressof(code))
        assert prctl(PR_SET_NO_NEW_PRIVS, 1, None, 0, 0) == 0
        assert prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0) == 0

    return forbid


@pytest.mark.parametrize("error", [errno.EPERM, errno.ENOSYS], ids=errno.errorcode.get)
def test_objects_are_stored_and_survive_the_loss_of_two_drives(new_server, error):
    server = new_server()
    server.before_exec = forbidding_io_uring(error)
    bucket = server.start().root.new_bucket()
    objects = {name: content(size) for name, size in SIZES.items()}
    for key, data in objects.items():
        bucket.write(key, data)
    assert "io_uring is not allowed" in server.log()
    assert "\nSeccomp:\t2\n" in Path(f"/proc/{server.process.pid}/status").read_text()

    server.kill()
    for drive in server.drives[:2]:
        empty(drive)
    server.start()
    assert bucket.contents() == objects
