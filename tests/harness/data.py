"""Repeatable object contents, and the sizes at which the server stores them differently."""

import hashlib
import random

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB
MIN_PART = 5 * MIB

# One odd size for each way of storing: in the metadata, packed with others, in a segment of its own.
SIZES = {"inline": 700, "packed": 150 * KIB + 1, "streamed": 3 * MIB + 7}
EDGE_SIZES = [0, 1, *(edge + step for edge in (KIB, 16 * KIB, 2 * MIB) for step in (-1, 0, 1)), 4 * MIB, 9 * MIB + 13]


class Content(bytes):
    """Bytes that print briefly, so that a failed comparison stays readable."""

    def __repr__(self):
        if len(self) <= 1000:
            return super().__repr__()
        return f"<{len(self)} bytes, MD5 {hashlib.md5(self).hexdigest()}>"


def content(size, seed=0):
    return Content(random.Random(f"{seed}/{size}").randbytes(size))
