"""Lost drives and bad blocks are made good with no operator. A repair is proved by then losing two other drives."""

import pytest

from harness.connection import TruncatedReplyError
from harness.data import SIZES, content
from harness.drives import (
    empty,
    fingerprint,
    flip_bytes,
    metadata_holders,
    overwrite_with_noise,
    shard_bytes,
    shard_files,
    take_away,
    wipe,
    xor_into,
)
from harness.health import (
    assert_sound,
    contents_without,
    drives_in,
    lost_keys_in,
    problems_in,
    replace_drives,
    status,
    wait_for_state,
    wait_for_status,
    wait_until_healthy,
)
from harness.slow_drive import start_with_slow_drive
from harness.stock import FRESH, STOCK, series, stocked_bucket, write_all, writes_going_on
from harness.waiting import wait_until

NO_CACHE = "cache: {size: 0}"


def in_pairs(drives):
    """The first pair holds two copies of the metadata, and the second the third."""
    holders = metadata_holders(drives)
    ordered = holders + [drive for drive in drives if drive not in holders]
    return ordered[:2], ordered[2:4], ordered[4:]


def replace_while_stopped(server, drives):
    server.stop()
    for drive in drives:
        empty(drive)
    server.start()


def test_drives_emptied_while_serving_are_refilled(new_server):
    server = new_server()
    bucket = stocked_bucket(server)
    first, second, _ = in_pairs(server.drives)
    replace_drives(server, first, wipe)
    report = wait_until_healthy(server)
    assert report["losses_survivable"] == 2
    assert report["metadata_copies"] == {"sound": 3, "wanted": 3}
    assert report["repair"]["rebuilt_bytes"] > 0
    assert server.metric("cairn_repaired_bytes_total") > 0
    assert contents_without(bucket, second) == STOCK


def test_every_drive_can_be_replaced_in_turn_across_restarts(new_server):
    server = new_server()
    bucket = stocked_bucket(server)
    pairs = in_pairs(server.drives)
    for pair in pairs:
        replace_while_stopped(server, pair)
        wait_until_healthy(server)
    assert_sound(server)
    assert contents_without(bucket, pairs[0]) == STOCK


def test_drives_can_be_swapped_in_turn_while_writes_go_on(new_server):
    server = new_server()
    bucket = stocked_bucket(server)
    first, second, third = in_pairs(server.drives)
    with writes_going_on(bucket) as written:
        for pair in (first, second):
            replace_drives(server, pair)
            wait_until_healthy(server)
    assert contents_without(bucket, third) == STOCK | written


def test_old_versions_and_unfinished_uploads_are_repaired_too(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    bucket.set_versioning("Enabled")
    old, part = content(SIZES["streamed"], "old"), content(SIZES["streamed"], "part")
    version = bucket.write("key", old)
    bucket.delete("key").ok()
    upload = bucket.start_upload("upload")
    upload.write_parts([part])
    replace_while_stopped(server, server.drives[:2])
    wait_until_healthy(server)
    upload.post_complete().ok()
    assert contents_without(bucket, server.drives[2:4]) == {"upload": part}
    assert bucket.read("key", query={"versionId": version}) == old


def test_repair_resumes_after_each_kill_and_leaks_nothing(new_server):
    server = new_server()
    bucket = stocked_bucket(server)
    objects = STOCK | write_all(bucket, series(48, SIZES["streamed"], "large"))
    emptied = server.drives[:2]
    shard_count = len(shard_files(emptied))
    replace_while_stopped(server, emptied)
    for share in (0.05, 0.3, 0.55, 0.8):
        wait_until(lambda s=share: len(shard_files(emptied)) >= s * shard_count, "repair to go on", pause=0.001)
        server.kill()
        server.start()
    wait_until_healthy(server)
    assert_sound(server)
    assert len(shard_files(emptied)) <= shard_count
    assert contents_without(bucket, server.drives[2:4]) == objects


def test_a_missing_drive_is_rebuilt_on_the_spare_ones(new_server):
    server = new_server(drives=8, settings="repair: {after: 1s}")
    bucket = stocked_bucket(server)
    fullest = sorted(server.drives, key=lambda drive: -shard_bytes([drive]))
    for drive in fullest[:2]:
        take_away(drive)
    wait_for_state(server, fullest[:2], "missing")
    wait_for_status(server, lambda report: report["losses_survivable"] == 2, "full parity")
    assert contents_without(bucket, fullest[2:4]) == STOCK


def test_a_drive_that_comes_back_is_used_again(new_server):
    server = new_server(drives=7)
    bucket = stocked_bucket(server)
    drive = metadata_holders(server.drives)[0]
    ids = drives_in(status(server), "id")
    away = take_away(drive)
    wait_for_state(server, [drive], "missing")
    write_all(bucket, FRESH)
    assert status(server)["repair"]["rebuilt_bytes"] == 0  # a spare is free, but repair waits for a minute
    away.rename(drive)
    assert drives_in(wait_until_healthy(server), "id") == ids
    assert contents_without(bucket, [other for other in server.drives if other != drive][:2]) == STOCK | FRESH


def test_writes_with_two_drives_missing_have_full_parity(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    server.stop()
    for drive in server.drives[:2]:
        take_away(drive)
    server.start()
    write_all(bucket, FRESH)
    server.stop()
    for drive in server.drives[2:4]:
        empty(drive / "shards")
    server.start()
    assert bucket.contents() == FRESH


@pytest.fixture
def lone(new_server):
    """A stopped server's bucket with one large object, "streamed", and the file of its first data shard."""
    server = new_server(settings=NO_CACHE).start()
    bucket = server.root.new_bucket()
    bucket.write("streamed", STOCK["streamed"])
    server.stop()
    (shard,) = (path for path in shard_files(server.drives) if path.suffix == ".0")
    return bucket, shard


def test_a_bad_block_found_by_a_read_is_mended_in_place(lone):
    bucket, shard = lone
    server, sound = bucket.server.start(), shard.read_bytes()
    xor_into(shard, 5000, b"\x01")
    assert bucket.read("streamed") == STOCK["streamed"]
    assert server.metric("cairn_rebuilt_bytes_total") > 0
    wait_until(lambda: server.metric("cairn_mended_blocks_total") > 0, "the block to be mended")
    assert shard.read_bytes() == sound
    assert status(server)["repair"]["mended_blocks"] == 1


def test_a_missing_shard_file_found_by_a_read_is_written_again(lone):
    bucket, shard = lone
    sound = shard.read_bytes()
    shard.unlink()
    bucket.server.start()
    assert bucket.read("streamed") == STOCK["streamed"]
    wait_until(lambda: shard.exists() and shard.read_bytes() == sound, "the shard to be written again")


def test_reads_go_around_a_drive_that_hangs(lone):
    bucket, shard = lone
    server = bucket.server
    start_with_slow_drive(server, shard.parents[2], seconds=600)
    try:
        assert bucket.read("streamed") == STOCK["streamed"]
        assert server.metric("cairn_hedged_reads_total") > 0
    finally:
        server.kill()  # a clean stop would wait for the drive


def test_a_flipped_byte_in_each_label_loses_no_drive(new_server):
    server = new_server()
    bucket = stocked_bucket(server)
    ids = drives_in(status(server), "id")
    server.stop()
    for number, drive in enumerate(server.drives):
        xor_into(drive / "label", number * (drive / "label").stat().st_size // 6, b"\xff")
    server.start()
    assert drives_in(wait_until_healthy(server), "id") == ids
    assert bucket.contents() == STOCK


def test_a_drive_whose_label_is_noise_is_left_alone_until_it_is_emptied(new_server):
    server = new_server(settings="repair: {after: 1s}")
    bucket = stocked_bucket(server)
    server.stop()
    drive = server.drives[0]
    (drive / "label").write_bytes(content((drive / "label").stat().st_size))
    before = fingerprint([drive])
    server.start()
    write_all(bucket, FRESH)
    assert str(drive) in problems_in(wait_for_state(server, [drive], "missing"))
    assert fingerprint([drive]) == before
    replace_drives(server, [drive], wipe)
    wait_until_healthy(server)
    assert contents_without(bucket, server.drives[1:3]) == STOCK | FRESH


def test_with_three_drives_damaged_no_wrong_byte_is_served(new_server):
    server = new_server(settings=NO_CACHE)
    bucket = stocked_bucket(server)
    for drive in server.drives[:2]:
        overwrite_with_noise(drive / "shards")
    flip_bytes(server.drives[2] / "shards")
    served = set()
    for key, data in STOCK.items():
        try:
            reply = bucket.get(key)
        except TruncatedReplyError as broken:
            received = broken.received
            assert received == data[: len(received)]
            continue
        if reply.status != 500:
            assert reply.ok().body == data
            served.add(key)
    assert "inline" in served
    assert "streamed" not in served


def lose_three_data_shards(server):
    """Returns the drives that held them."""
    shards = [path for path in shard_files(server.drives) if path.suffix in (".0", ".1", ".2")]
    for path in shards:
        path.unlink()
    return [path.parents[2] for path in shards]


def test_an_error_and_the_status_name_what_is_lost(lone):
    bucket, _ = lone
    server = bucket.server
    damaged = lose_three_data_shards(server)
    server.start()
    write_all(bucket, FRESH)
    reply = bucket.get("streamed")
    assert reply.status == 500
    message = reply.xml.findtext("Message")
    assert "streamed" in message
    assert [drive for drive in server.drives if str(drive) in message] == damaged
    report = wait_for_status(server, lost_keys_in, "the loss to be reported")
    assert [(lost["bucket"], lost["key"]) for lost in report["lost_objects"]] == [(bucket.name, "streamed")]
    assert report["losses_survivable"] < 0
    assert not report["healthy"]


def test_deleting_a_lost_object_makes_the_store_healthy_again(lone):
    bucket, _ = lone
    server = bucket.server
    lose_three_data_shards(server)
    server.start()
    assert bucket.get("streamed").status == 500
    wait_for_status(server, lost_keys_in, "the loss to be reported")
    bucket.delete("streamed").ok()
    assert wait_until_healthy(server)["lost_objects"] == []
