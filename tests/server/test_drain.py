"""`cairn drive add` and `cairn drive drain`."""

import pytest

from harness.data import SIZES
from harness.drives import empty, fingerprint, metadata_holders, shard_bytes, shard_files, take_away
from harness.health import (
    REPAIR_SECONDS,
    assert_sound,
    contents_without,
    drives_in,
    is_at_rest,
    refuse,
    status,
    succeed,
    wait_for_state,
    wait_for_status,
    wait_until_healthy,
)
from harness.stock import FRESH, STOCK, series, stocked_bucket, write_all, writes_going_on
from harness.waiting import wait_until

LARGE = series(40, SIZES["streamed"], "large")


def new_folder(server):
    folder = server.folder / "added"
    folder.mkdir()
    return folder


def names(server):
    return sorted(drives_in(status(server), "name"))


def wait_until_balanced(server, added):
    def has_its_share():
        return shard_bytes([added]) >= shard_bytes({*server.drives, added}) / 7 / 2

    wait_until(has_its_share, "data to move to the new drive", REPAIR_SECONDS, pause=0.05)
    wait_until_healthy(server)


def wait_until_gone(server, drive):
    def gone(report):
        return str(drive) not in drives_in(report, "name") and is_at_rest(report)

    return wait_for_status(server, gone, "the drive to leave the store")


def test_a_drive_added_while_serving_gets_its_share_of_the_data(new_server):
    server = new_server()
    bucket = stocked_bucket(server)
    write_all(bucket, LARGE)
    added = new_folder(server)
    succeed(server, "drive", "add", added)
    wait_until_balanced(server, added)
    assert contents_without(bucket, server.drives[:2]) == STOCK | LARGE


def test_an_extra_empty_folder_at_start_gets_its_share_of_the_data(new_server):
    server = new_server()
    bucket = stocked_bucket(server)
    write_all(bucket, LARGE)
    server.drives.append(new_folder(server))
    server.restart()
    wait_until_balanced(server, server.drives[-1])
    assert_sound(server)
    assert bucket.contents() == STOCK | LARGE


def test_an_added_drive_is_remembered_though_not_on_the_command_line(new_server):
    server = new_server().start()
    added = new_folder(server)
    succeed(server, "drive", "add", added)
    ids = drives_in(status(server), "id")
    assert str(added) in ids
    server.kill()
    server.start()
    assert drives_in(wait_until_healthy(server), "id") == ids


def test_only_an_empty_folder_can_be_added(new_server):
    server, other = new_server().start(), new_server().start()
    other.stop()
    used = new_folder(server)
    (used / "notes.txt").write_text("someone's file")
    before = names(server), fingerprint([used, other.drives[0]])
    for path in (used, used / "notes.txt", server.folder / "absent", server.drives[0], other.drives[0]):
        assert str(path) in refuse(server, "drive", "add", path)
    assert (names(server), fingerprint([used, other.drives[0]])) == before


@pytest.fixture
def server(new_server):
    """One more drive than 4+2 needs."""
    return new_server(drives=7)


@pytest.fixture
def bucket(server):
    return stocked_bucket(server)


def test_a_drive_drained_while_writes_go_on_is_needed_no_more(server, bucket):
    drive = metadata_holders(server.drives)[0]
    with writes_going_on(bucket) as written:
        succeed(server, "drive", "drain", drive, "--wait")
    server.drives.remove(drive)
    assert names(server) == list(map(str, server.drives))
    assert wait_until_healthy(server)["losses_survivable"] == 2
    take_away(drive)
    assert contents_without(bucket, metadata_holders(server.drives)[:2]) == STOCK | written


def test_a_drive_can_be_drained_by_its_id_and_left_on_the_command_line(server, bucket):
    drive = server.drives[3]
    succeed(server, "drive", "drain", str(drives_in(status(server), "id")[str(drive)]), "--wait")
    before = shard_files([drive])
    server.restart()
    write_all(bucket, FRESH)
    assert str(drive) not in drives_in(wait_until_healthy(server), "name")
    assert set(shard_files([drive])) <= set(before)
    assert bucket.contents() == STOCK | FRESH


def test_a_drained_drive_can_be_emptied_and_added_again(server, bucket):
    drive = server.drives[0]
    succeed(server, "drive", "drain", drive, "--wait")
    empty(drive)
    server.restart()
    assert str(drive) in drives_in(wait_until_healthy(server), "name")
    assert contents_without(bucket, server.drives[1:3]) == STOCK


def test_a_drain_goes_on_after_a_kill(server, bucket):
    write_all(bucket, LARGE)
    drive = server.drives[0]
    succeed(server, "drive", "drain", drive)
    server.kill()
    server.start()
    wait_until_gone(server, drive)
    assert_sound(server)
    assert contents_without(bucket, server.drives[:3]) == STOCK | LARGE


def test_a_missing_drive_can_be_drained(server, bucket):
    drive = server.drives[0]
    server.stop()
    take_away(drive)
    server.start()
    wait_for_state(server, [drive], "missing")
    succeed(server, "drive", "drain", drive, "--wait")
    wait_until_gone(server, drive)
    assert contents_without(bucket, server.drives[1:3]) == STOCK


def test_a_drain_that_would_leave_too_few_drives_is_refused(server, bucket):
    succeed(server, "drive", "drain", server.drives[0])
    assert "6 drives" in refuse(server, "drive", "drain", server.drives[1])
    report = wait_until_gone(server, server.drives[0])
    assert drives_in(report, "state") == {str(drive): "ok" for drive in server.drives[1:]}


def test_draining_an_unknown_drive_is_refused(server):
    server.start()
    assert "no-such-drive" in refuse(server, "drive", "drain", "no-such-drive")
    assert set(drives_in(status(server), "state").values()) == {"ok"}
