"""`cairn scrub`, and scrubs on a schedule: damage that no client has come across."""

import json
import shutil
import time
from datetime import datetime

import pytest

from harness.data import SIZES
from harness.drives import flip_bytes, metadata_holders, overwrite_with_noise, shard_files, xor_into
from harness.health import (
    assert_sound,
    contents_without,
    lost_keys_in,
    scrub,
    status,
    succeed,
    wait_for_status,
    wait_until_healthy,
)
from harness.slow_drive import start_with_slow_drive
from harness.stock import FRESH, STOCK, series, stocked_bucket, write_all, writes_going_on

# CRC32C's own polynomial. Adding it to a block changes the bytes and not their checksum.
UNSEEN_BY_CRC32C = bytes.fromhex("f176ec0501")


@pytest.fixture
def server(new_server):
    return new_server()


@pytest.fixture
def bucket(server):
    return stocked_bucket(server)


def largest_shard(server, index):
    return max((path for path in shard_files(server.drives) if path.suffix == f".{index}"), key=size_of)


def size_of(path):
    return path.stat().st_size


def findings_in(report):
    return "\n".join(report["scrub"]["findings"])


@pytest.mark.parametrize("flags", [[], ["--deep"]])
def test_a_scrub_of_a_sound_store_reads_every_shard_and_finds_nothing(server, bucket, flags):
    assert status(server)["scrub"]["last_finished"] is None
    code, report = scrub(server, *flags)
    assert (code, report["healthy"], report["repair"]["mended_blocks"]) == (0, True, 0)
    result = report["scrub"]
    assert (result["running"], result["finished_count"], result["findings"]) == (False, 1, [])
    assert datetime.fromisoformat(result["last_finished"]).tzinfo is not None
    stored = sum(len(data) for data in STOCK.values())
    assert result["checked_bytes"] >= stored
    assert server.metric("cairn_drive_read_bytes_total") >= 1.49 * stored


def test_a_scrub_answers_in_json(server, bucket):
    assert json.loads(succeed(server, "scrub", "--wait", "--json"))["scrub"]["finished_count"] == 1


def test_a_scrub_mends_silent_corruption(server, bucket):
    for drive in server.drives[:2]:
        flip_bytes(drive / "shards")
    _, report = scrub(server)
    assert report["repair"]["mended_blocks"] > 0
    assert report["lost_objects"] == []
    assert contents_without(bucket, server.drives[2:4]) == STOCK


def test_a_scrub_writes_missing_and_truncated_shard_files_again(server, bucket):
    server.stop()
    shutil.rmtree(server.drives[0] / "shards")
    for path in shard_files([server.drives[1]]):
        path.write_bytes(path.read_bytes()[:10_000])
    server.start()
    scrub(server)
    assert_sound(server)
    assert contents_without(bucket, server.drives[2:4]) == STOCK


def settled_tables(drive):
    """RocksDB may merge its table files just after a start."""
    tables = None
    while tables != (tables := sorted((drive / "metadata").rglob("*.sst"))):
        time.sleep(0.5)
    assert tables
    return tables


def test_a_scrub_replaces_a_damaged_copy_of_the_metadata(server, bucket):
    server.restart()  # moves the log's records into table files
    damaged, *others = metadata_holders(server.drives)
    for table in settled_tables(damaged):
        xor_into(table, 100, b"\xff")
    scrub(server)
    wait_until_healthy(server)
    assert contents_without(bucket, others) == STOCK


def test_a_scrub_names_what_is_beyond_repair(server):
    bucket = server.start().root.new_bucket()
    bucket.set_versioning("Enabled")
    version = bucket.write("old", STOCK["streamed"])
    bucket.write("old", b"a newer version")
    upload = bucket.start_upload("unfinished")
    upload.write_parts([STOCK["streamed"]])
    for drive in server.drives[:3]:
        overwrite_with_noise(drive / "shards")
    write_all(bucket, FRESH)
    code, report = scrub(server)
    assert (code, report["healthy"], lost_keys_in(report)) == (1, False, ["old", "unfinished"])
    lost = {each["key"]: each for each in report["lost_objects"]}
    assert lost["old"]["version"] == version
    assert lost["unfinished"]["upload"] == upload.id
    assert "unfinished" in succeed(server, "status")


def test_a_scrub_names_only_the_damaged_objects_of_a_shared_segment(server):
    bucket = server.start().root.new_bucket()
    objects = series(20, SIZES["packed"], "packed")
    for key, data in objects.items():
        bucket.write(key, data)
    server.restart()
    for path in shard_files(server.drives[:3]):
        xor_into(path, 10, b"\x01")
    code, report = scrub(server)
    unreadable = [key for key in objects if bucket.get(key).status != 200]
    assert (code, lost_keys_in(report)) == (1, unreadable)
    assert 0 < len(unreadable) < len(objects)


def test_only_a_deep_scrub_finds_wrong_parity_behind_a_right_checksum(server):
    server.start().root.new_bucket().write("key", STOCK["streamed"])
    parity = largest_shard(server, 5)
    xor_into(parity, 100, UNSEEN_BY_CRC32C)
    assert scrub(server)[0] == 0
    code, report = scrub(server, "--deep")
    assert code == 1
    assert "parity" in findings_in(report)
    assert parity.stem in findings_in(report)


def test_a_deep_scrub_reports_an_unexplained_shard_file_and_leaves_it_alone(server, bucket):
    known = largest_shard(server, 0)
    stray = known.with_suffix(".3")
    shutil.copy(known, stray)
    code, report = scrub(server, "--deep")
    assert code == 1
    assert stray.name in findings_in(report)
    server.restart()
    assert stray.read_bytes() == known.read_bytes()
    stray.unlink()
    assert_sound(server)


def test_writes_and_deletes_during_a_deep_scrub_are_not_findings(server, bucket):
    with writes_going_on(bucket) as written:
        for key in STOCK:
            bucket.delete(key).ok()
            if key in ("streamed", "packed", "multipart"):
                assert_sound(server)
    assert bucket.contents() == written


def test_scheduled_scrubs_mend_with_nobody_asking(new_server):
    server = new_server(settings="scrub: {every: 2s}")
    bucket = stocked_bucket(server)
    for drive in server.drives[:2]:
        flip_bytes(drive / "shards")
    now = status(server)["scrub"]
    wanted = now["finished_count"] + (2 if now["running"] else 1)
    report = wait_for_status(server, lambda report: report["scrub"]["finished_count"] >= wanted, "a whole scrub")
    assert report["repair"]["mended_blocks"] > 0
    assert contents_without(bucket, server.drives[2:4]) == STOCK


def test_a_scrub_goes_on_from_where_it_was_after_a_kill(server):
    write_all(server.start().root.new_bucket(), series(48, SIZES["streamed"], "large"))
    server.stop()
    start_with_slow_drive(server, server.drives[0], seconds=0.7)
    succeed(server, "scrub")
    before = wait_for_status(server, lambda report: report["scrub"]["checked_bytes"] > 0, "some progress")["scrub"]
    server.kill()
    server.start()
    after = wait_for_status(server, lambda report: report["scrub"]["finished_count"] == 1, "the end")["scrub"]
    assert before["running"]
    assert after["checked_bytes"] >= 1.5 * 48 * SIZES["streamed"]
    assert server.metric("cairn_drive_read_bytes_total") < after["checked_bytes"] - before["checked_bytes"] / 2


def test_the_last_scrubs_result_survives_a_restart(server, bucket):
    _, before = scrub(server)
    server.restart()
    assert status(server)["scrub"] == before["scrub"]
