"""Six drives at 4+2. Each test damages its own copy of one small store."""

from itertools import combinations

import pytest

from harness.connection import TruncatedReplyError
from harness.data import KIB, MIB, MIN_PART, SIZES, content
from harness.drives import copy_drives, empty, files, fingerprint, flip_bytes, overwrite_with_noise

PARTS = [content(MIN_PART + 1), content(20 * KIB + 3)]
PLAIN = {f"size-{size}": content(size) for size in (0, KIB, KIB + 1, 4 * KIB, 2 * MIB - 1, *SIZES.values())}
PLAIN |= {f"small-{number}": content(1000 + 777 * number) for number in range(20)}
OBJECTS = PLAIN | {"multipart": b"".join(PARTS), "copy": PLAIN["small-7"]}
FRESH = {f"fresh-{name}": content(size, "fresh") for name, size in SIZES.items()}


@pytest.fixture(scope="module")
def original(new_module_server):
    """The stopped server, and its bucket's listing."""
    server = new_module_server().start()
    bucket = server.root.bucket("store")
    bucket.put().ok()
    for key, data in PLAIN.items():
        bucket.write(key, data)
    bucket.write_parts("multipart", PARTS)
    bucket.put_copy("copy", bucket.source("small-7")).ok()
    bucket.write("deleted", b"must stay deleted")
    bucket.delete("deleted").ok()
    listing = bucket.get().ok().body
    server.stop()
    return server, listing


@pytest.fixture
def server(new_server, original):
    """Not yet started."""
    server = new_server()
    copy_drives(original[0].drives, server.folder)
    return server


@pytest.fixture
def bucket(server):
    return server.root.bucket("store")


def write_fresh(bucket):
    for key, data in FRESH.items():
        bucket.write(key, data)


def metadata_last(drives):
    return sorted(drives, key=lambda drive: bool(files(drive / "metadata")))


@pytest.mark.parametrize("damage", [empty, flip_bytes, overwrite_with_noise])
@pytest.mark.parametrize(("first", "second"), list(combinations(range(6), 2)))
def test_any_two_drives_can_be_lost(server, bucket, original, damage, first, second):
    damage(server.drives[first])
    damage(server.drives[second])
    server.start()
    assert bucket.get().ok().body == original[1]
    write_fresh(bucket)
    assert bucket.contents() == OBJECTS | FRESH
    assert bucket.read("multipart", headers={"range": "bytes=1234567-1400000"}) == PARTS[0][1234567:1400001]


def test_two_drives_can_be_corrupted_while_serving(server, bucket):
    server.start()
    for drive in server.drives[1:3]:
        flip_bytes(drive / "shards")
    assert bucket.contents() == OBJECTS


def test_writes_made_after_a_loss_survive_two_more(server, bucket):
    drives = metadata_last(server.drives)
    for drive in drives[-2:]:
        empty(drive)
    server.start()
    write_fresh(bucket)
    server.stop()
    for drive in drives[2:4]:
        empty(drive)
    server.start()
    assert {key: bucket.read(key) for key in FRESH} == FRESH


def test_drives_are_known_by_their_labels_and_not_their_order(server, bucket):
    server.drives = [server.drives[index] for index in (4, 2, 5, 0, 3, 1)]
    server.start()
    write_fresh(bucket)
    server.drives.sort()
    server.restart()
    assert bucket.contents() == OBJECTS | FRESH


def test_a_drive_restored_from_an_old_copy_does_not_undo_writes(server, bucket, original):
    server.start()
    write_fresh(bucket)
    server.stop()
    for drive in metadata_last(server.drives)[-2:]:
        empty(drive)
        copy_drives([original[0].folder / drive.name], server.folder)
    server.start()
    assert bucket.contents() == OBJECTS | FRESH


def test_with_three_drives_missing_it_refuses_to_start_and_touches_nothing(server):
    for drive in metadata_last(server.drives)[:3]:
        empty(drive)
    before = fingerprint(server.drives)
    assert "--salvage" in server.refusal()
    assert fingerprint(server.drives) == before


def test_salvage_serves_what_is_left_read_only(server, bucket):
    for drive in metadata_last(server.drives)[:3]:
        empty(drive)
    server.start(["--salvage", *server.arguments()])
    assert bucket.read(f"size-{KIB}") == OBJECTS[f"size-{KIB}"]
    for reply in (bucket.put("new", b"data"), bucket.delete("copy"), server.root.bucket("another").put()):
        assert reply.status >= 400
    assert bucket.keys() == sorted(OBJECTS)


def test_an_unreadable_object_is_an_error_and_not_a_missing_key(server, bucket):
    server.start()
    for drive in server.drives:
        overwrite_with_noise(drive / "shards")
    for size in (SIZES["packed"], SIZES["streamed"]):
        assert bucket.get(f"size-{size}").status in (500, 503)
    assert bucket.keys() == sorted(OBJECTS)


def test_a_failure_in_mid_stream_breaks_the_connection(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    data = content(48 * MIB)
    bucket.write("key", data)
    server.restart()
    for drive in server.drives:
        overwrite_with_noise(drive / "shards", start=9 * MIB)  # each of the six holds 12 MiB
    with pytest.raises(TruncatedReplyError) as broken:
        bucket.get("key")
    assert broken.value.received == data[: len(broken.value.received)]
