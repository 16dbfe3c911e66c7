"""Hundreds of ranks start at once, and loaders stall or walk away."""

import contextlib

import pytest

from harness.data import KIB, MIB, SIZES, content
from harness.signing import UNSIGNED

CROWD = 300
SHARD = content(16 * MIB)


@pytest.fixture
def server(new_server):
    return new_server().start()


@pytest.fixture
def crowd(server):
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(server.connect(receive_buffer=64 * KIB)) for _ in range(CROWD)]


def check_that_others_are_served(bucket):
    for key, size in SIZES.items():
        bucket.write(key, content(size))
        assert bucket.read(key) == content(size)


def test_a_burst_is_queued_and_not_refused(bucket, crowd):
    bodies = [content(40 * KIB, rank) for rank in range(CROWD)]
    for rank, connection in enumerate(crowd):
        connection.send(bytes(bucket.prepare("PUT", str(rank), bodies[rank])) + bytes(bucket.prepare("GET", str(rank))))
    assert [connection.read_reply().status for connection in crowd] == [200] * CROWD
    assert [connection.read_reply().body for connection in crowd] == bodies


def test_stalled_readers_hold_nobody_up_and_can_resume(bucket, crowd):
    bucket.write("shard", SHARD)
    for connection in crowd:
        connection.send(bytes(bucket.prepare("GET", "shard")))
    replies = [connection.read_head().ok() for connection in crowd]
    check_that_others_are_served(bucket)
    assert bucket.read("shard") == SHARD
    for rank in (0, -1):
        assert crowd[rank].read_body(replies[rank]).body == SHARD


def test_stalled_uploaders_hold_nobody_up_and_can_resume(bucket, crowd):
    # Each stalls in an object that would be packed, or early or late in one that would be streamed.
    stalls = [(SHARD, 3 * MIB), *[(SHARD, 20 * KIB), (SHARD[:MIB], 20 * KIB)] * 5]
    for rank, connection in enumerate(crowd):
        body, sent = stalls[rank % len(stalls)]
        connection.send(bucket.prepare("PUT", str(rank), body, mode=UNSIGNED).head() + body[:sent])
    check_that_others_are_served(bucket)
    for rank, (body, sent) in enumerate(stalls[:3]):
        crowd[rank].send(body[sent:])
        crowd[rank].read_reply().ok()
        assert bucket.read(str(rank)) == body


def test_abandoned_transfers_give_back_what_they_held(server, bucket):
    bucket.write("shard", SHARD)
    for _ in range(CROWD // 2):
        with server.connect() as reader, server.connect() as writer:
            writer.send(bucket.prepare("PUT", "abandoned", SHARD, mode=UNSIGNED).head() + SHARD[: 100 * KIB])
            reader.send(bytes(bucket.prepare("GET", "shard")))
            reader.read_head().ok()
    check_that_others_are_served(bucket)
    assert bucket.head("abandoned").status == 404
