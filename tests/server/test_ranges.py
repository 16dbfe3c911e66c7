import random

import pytest

from harness.checksums import etag
from harness.data import KIB, MIB, MIN_PART, SIZES, content


@pytest.fixture
def digits(bucket):
    bucket.write("key", b"0123456789")
    return bucket


@pytest.mark.parametrize(
    ("asked", "first", "last"),
    [("0-0", 0, 0), ("2-5", 2, 5), ("7-", 7, 9), ("-3", 7, 9), ("0-9", 0, 9), ("8-99", 8, 9), ("-99", 0, 9)],
)
def test_a_range_is_clamped_to_the_object(digits, asked, first, last):
    reply = digits.get("key", headers={"range": f"bytes={asked}"})
    assert (reply.status, reply.body) == (206, b"0123456789"[first : last + 1])
    assert reply.headers["content-range"] == f"bytes {first}-{last}/10"
    assert reply.headers["etag"] == etag(b"0123456789")


@pytest.mark.parametrize("asked", ["bytes=5-2", "bytes=a-b", "bytes=", "bytes=-", "lines=0-1", "0-1", "bytes=0-1,4-5"])
def test_a_malformed_range_is_ignored(digits, asked):
    reply = digits.get("key", headers={"range": asked})
    assert (reply.status, reply.body) == (200, b"0123456789")


@pytest.mark.parametrize(("size", "asked"), [(10, "10-"), (10, "50-60"), (10, "-0"), (0, "0-8388607")])
def test_a_range_past_the_end_reports_the_size(bucket, size, asked):
    bucket.write("key", content(size))
    reply = bucket.get("key", headers={"range": f"bytes={asked}"})
    assert reply.error == (416, "InvalidRange")
    assert reply.headers["content-range"] == f"bytes */{size}"
    assert reply.xml.findtext("ActualObjectSize") == str(size)


def test_head_describes_a_range(digits):
    headers = digits.head("key", headers={"range": "bytes=2-5"}).ok().headers
    assert (headers["content-length"], headers["content-range"]) == ("4", "bytes 2-5/10")
    assert headers["accept-ranges"] == "bytes"


def test_ranges_anywhere_in_cold_objects_hold_the_right_bytes(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    objects = {name: content(size) for name, size in (SIZES | {"long": 9 * MIB + 1}).items()}
    for key, data in objects.items():
        bucket.write(key, data)
    parts = [content(MIN_PART + 3), content(40 * KIB)]
    bucket.write_parts("multipart", parts)
    objects["multipart"] = b"".join(parts)
    server.restart()

    chance = random.Random(1)
    for key, data in objects.items():
        edges = [edge for edge in (16 * KIB, 64 * KIB, MIB, 4 * MIB, len(parts[0]), len(data)) if edge <= len(data)]
        ranges = [(edge - 2, edge + 1) for edge in edges]
        ranges += [(first, first + chance.randrange(300 * KIB)) for first in chance.sample(range(len(data)), 15)]
        for first, last in ranges:
            assert bucket.read(key, headers={"range": f"bytes={first}-{last}"}) == data[first : last + 1], (key, first)
