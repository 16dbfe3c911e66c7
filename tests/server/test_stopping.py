"""SIGTERM and SIGKILL. A killed process loses no unflushed writes, so power cuts are tested beneath the binary."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from harness.data import KIB, MIB, MIN_PART, SIZES, content
from harness.waiting import DEADLINE_SECONDS, wait_until


class Writer:
    """Writes new keys of one size until the server dies."""

    MOST_BYTES = 200 * MIB

    def __init__(self, bucket, name, size):
        self.bucket = bucket
        self.name = name
        self.size = size
        self.acknowledged = []

    def run(self):
        with contextlib.suppress(ConnectionError):
            for number in range(self.MOST_BYTES // self.size):
                key = f"{self.name}/{self.size}/{number}"
                data = content_of(key)
                if self.size > MIN_PART:
                    self.bucket.write_parts(key, [data[:MIN_PART], data[MIN_PART:]])
                else:
                    self.bucket.write(key, data)
                self.acknowledged.append(key)


def content_of(key):
    return content(int(key.split("/")[1]), key)


def kill_under_load(server, bucket, name):
    """Returns the keys whose writes were acknowledged."""
    sizes = [*SIZES.values(), 4 * KIB, MIB + 1, MIN_PART + 70 * KIB]
    writers = [Writer(bucket, name, size) for size in sizes]
    with ThreadPoolExecutor(len(writers)) as pool:
        runs = [pool.submit(writer.run) for writer in writers]
        try:
            wait_until(lambda: all(len(writer.acknowledged) >= 3 for writer in writers), "some writes of each size")
        finally:
            server.kill()
            for run in runs:
                run.result()
    return {key for writer in writers for key in writer.acknowledged}


def test_every_acknowledged_write_survives_repeated_kills(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    acknowledged = set()
    for name in ("first", "second", "third"):
        acknowledged |= kill_under_load(server, bucket, name)
        server.start()
    listed = bucket.keys()
    assert acknowledged - set(listed) == set()
    assert [key for key in listed if bucket.read(key) != content_of(key)] == []  # unacknowledged ones too


def test_every_kind_of_acknowledged_change_survives_a_kill(new_server):
    server = new_server().start()
    bucket = server.add_user("someone").new_bucket()
    for key in ("deleted", "overwritten", "source"):
        bucket.write(key, content(SIZES["packed"], key), headers={"x-amz-tagging": "a=1"})
    bucket.delete("deleted").ok()
    bucket.set_versioning("Enabled")
    bucket.write("overwritten", b"new")
    bucket.put_copy("copy", bucket.source("source")).ok()
    upload = bucket.start_upload("upload")
    upload.put_part(1, content(SIZES["streamed"])).ok()
    before = bucket.state()
    server.kill()
    server.start()
    assert bucket.state() == before
    upload.post_complete().ok()
    assert bucket.read("upload") == content(SIZES["streamed"])


def takes_new_work(server):
    try:
        return server.get("/-/ready").status == 200
    except ConnectionError:
        return False


def test_sigterm_finishes_the_requests_under_way(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    data = content(24 * MIB)
    bucket.write("old", data)
    upload = bucket.prepare("PUT", "new", data, headers={"expect": "100-continue"})
    with server.connect() as writer, server.connect(receive_buffer=64 * KIB) as reader:
        writer.send(upload.head())
        assert writer.read_reply().status == 100
        writer.send(data[:MIB])
        reader.send(bytes(bucket.prepare("GET", "old")))
        download = reader.read_head().ok()

        server.process.terminate()
        wait_until(lambda: not takes_new_work(server), "the server to turn new work away")

        writer.send(data[MIB:])
        assert writer.read_reply().status == 200
        assert reader.read_body(download).body == data
    assert server.process.wait(DEADLINE_SECONDS) == 0
    server.start()
    assert bucket.read("new") == data


def test_sigterm_does_not_wait_for_idle_connections(new_server):
    server = new_server(settings="limits: {idle: 600s}").start()
    with server.connect() as _unused, server.connect() as used:
        used.exchange(server.root.prepare("GET", "/")).ok()
        server.stop()
        assert used.read_until_closed() == b""
