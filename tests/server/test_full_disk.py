"""Three drives at 2+1, each a small file system of its own."""

import contextlib

import pytest

from harness.data import KIB, MIB, SIZES, content
from harness.drives import BALLAST
from harness.file_systems import fill_up, mount, small_file_system, unmount
from harness.health import REPAIR_SECONDS, drives_in, problems_in, status, wait_for_status, wait_until_healthy
from harness.stock import FRESH, STOCK, stocked_bucket, write_all
from harness.waiting import wait_until

DRIVE_BYTES = 240 * MIB  # of which 128 MiB are the reserve, and 32 MiB ballast
FULL = (507, "InsufficientStorage")


@pytest.fixture
def disks(folder):
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(small_file_system(folder / f"disk{number}", DRIVE_BYTES)) for number in range(3)]


@pytest.fixture
def server(disks, new_server):
    server = new_server(drives=0, settings="cache: {size: 0}")
    server.drives = disks
    return server


@pytest.fixture
def bucket(server):
    return stocked_bucket(server)


def write_until_full(bucket, size):
    """Returns what was accepted."""
    written, data = {}, content(size)
    for number in range(3 * DRIVE_BYTES // size):
        reply = bucket.put(f"filler-{size}-{number}", data)
        if reply.status != 200:
            assert reply.error == FULL
            return written
        written[f"filler-{size}-{number}"] = data
    pytest.fail("the drives took more than they can hold")


def wait_for_room(bucket):
    def accepted():
        replies = [bucket.put(key, data) for key, data in FRESH.items()]
        assert all(reply.status == 200 or reply.error == FULL for reply in replies), replies
        return all(reply.status == 200 for reply in replies)

    wait_until(accepted, "room to write", REPAIR_SECONDS, pause=0.2)


def test_a_full_store_refuses_writes_and_says_so(server, bucket):
    written = write_until_full(bucket, SIZES["streamed"]) | write_until_full(bucket, SIZES["packed"])
    assert bucket.put("streamed", content(8 * MIB)).error == FULL
    report = wait_for_status(server, lambda report: not report["healthy"], "the problem to be reported")
    assert "full" in problems_in(report)
    assert bucket.contents() == STOCK | written


def test_a_full_store_starts_and_deleting_makes_room(server, bucket):
    written = write_until_full(bucket, SIZES["streamed"])
    server.kill()
    server.start()
    assert bucket.contents() == STOCK | written
    bucket.post_delete(*written).ok()
    wait_for_room(bucket)
    wait_until_healthy(server)
    assert bucket.contents() == STOCK | FRESH


def test_compaction_makes_room_in_a_full_store(server, bucket):
    written = write_until_full(bucket, 500 * KIB + 1)
    kept = dict(list(written.items())[::3])
    bucket.post_delete(*(written.keys() - kept.keys())).ok()
    wait_for_room(bucket)
    assert server.metric("cairn_compacted_bytes_total") > 0
    assert bucket.contents() == STOCK | kept | FRESH


def test_deletes_go_on_when_a_foreign_file_takes_the_last_byte(server, bucket):
    for drive in server.drives:
        fill_up(drive / "foreign")
    assert bucket.put("new", STOCK["streamed"]).error == FULL
    wait_until(lambda: not any((drive / BALLAST).exists() for drive in server.drives), "the ballast to be given up")
    bucket.delete("streamed").ok()
    for drive in server.drives:
        (drive / "foreign").unlink()
    wait_for_room(bucket)
    wait_until(lambda: all((drive / BALLAST).exists() for drive in server.drives), "the ballast to be taken back")
    assert bucket.contents() == {key: data for key, data in STOCK.items() if key != "streamed"} | FRESH


def test_it_starts_on_drives_without_a_free_byte(server, bucket):
    server.kill()
    for drive in server.drives:
        fill_up(drive / "foreign")
    server.start()
    assert bucket.contents() == STOCK
    assert bucket.put("new", STOCK["streamed"]).error == FULL
    bucket.post_delete(*STOCK).ok()
    assert bucket.keys() == []


@pytest.mark.parametrize("while_serving", [True, False])
def test_an_unmounted_drive_is_reported_and_left_alone(server, bucket, while_serving):
    drive, ids = server.drives[0], drives_in(status(server), "id")
    if not while_serving:
        server.stop()
    unmount(drive)
    if not while_serving:
        server.start()
    report = wait_for_status(server, lambda report: "not mounted" in problems_in(report), "the problem to be reported")
    assert drives_in(report, "state")[str(drive)] == "missing"
    write_all(bucket, FRESH)
    assert list(drive.iterdir()) == []
    mount(drive)
    assert drives_in(wait_until_healthy(server), "id") == ids
    assert bucket.contents() == STOCK | FRESH
