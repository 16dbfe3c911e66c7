"""`cairn metadata backup`, `restore` and `accept`."""

import shutil
import stat

import pytest

from harness.data import KIB, SIZES, content
from harness.drives import fingerprint, metadata_holders, shard_files
from harness.health import (
    REPAIR_SECONDS,
    assert_sound,
    contents_without,
    lost_keys_in,
    problems_in,
    refuse,
    scrub,
    status,
    succeed,
    wait_until_healthy,
)
from harness.server import ANY_PORT, run_cairn
from harness.stock import FRESH, STOCK, series, stocked_bucket, write_all, writes_going_on
from harness.waiting import wait_until


@pytest.fixture
def server(new_server):
    return new_server()


@pytest.fixture
def bucket(server):
    return stocked_bucket(server)


def back_up(server):
    succeed(server, "metadata", "backup", server.folder / "backup")
    return server.folder / "backup"


def restore(server, backup):
    if server.running():
        server.stop()
    succeed(server, "metadata", "restore", backup, *server.drives)
    server.start()


def remove_metadata(server):
    server.stop()
    for drive in metadata_holders(server.drives):
        shutil.rmtree(drive / "metadata")


def test_a_backup_is_for_its_owners_eyes_only(server, bucket):
    assert stat.S_IMODE(back_up(server).stat().st_mode) == 0o600


def test_a_backup_brings_back_a_store_that_lost_all_its_metadata(server, bucket):
    theirs = server.add_user("someone").new_bucket()
    theirs.set_versioning("Enabled")
    for data in (STOCK["packed"], STOCK["inline"]):
        theirs.write("key", data, headers={"x-amz-tagging": "a=1"})
    theirs.start_upload("unfinished").write_parts([STOCK["packed"]])
    before = bucket.state(), theirs.state()
    backup = back_up(server)
    remove_metadata(server)
    assert "metadata" in server.refusal()
    restore(server, backup)
    assert (bucket.state(), theirs.state()) == before
    assert contents_without(bucket, metadata_holders(server.drives)[:2]) == STOCK


def test_a_backup_taken_during_writes_is_one_moment(server, bucket):
    write_all(bucket, series(600, KIB, "filler"))
    with writes_going_on(bucket) as written:
        acknowledged = set(written.copy())
        backup = back_up(server)
    restore(server, backup)
    restored = {key: data for key, data in bucket.contents().items() if key.startswith("meanwhile")}
    assert acknowledged <= restored.keys()
    assert restored.items() <= written.items()
    succeed(server, "metadata", "accept")
    wait_until_healthy(server)
    assert_sound(server)


def test_a_restore_finds_the_drives_in_a_config_file(server):
    server.config.write_text(f"tiers: {{nvme: {{drives: [{', '.join(map(str, server.drives))}]}}}}")
    assert run_cairn("init", "--config", server.config, environment=server.environment).returncode == 0
    arguments = [*ANY_PORT, "--config", server.config]
    bucket = server.start(arguments).root.new_bucket()
    write_all(bucket, FRESH)
    backup = back_up(server)
    remove_metadata(server)
    succeed(server, "metadata", "restore", backup, "--config", server.config)
    server.start(arguments)
    assert bucket.contents() == FRESH


def test_a_restore_sets_the_old_copies_aside(server, bucket):
    backup = back_up(server)
    server.stop()
    old = fingerprint(drive / "metadata" for drive in server.drives)
    succeed(server, "metadata", "restore", backup, *server.drives)
    assert set(old.values()) <= set(fingerprint(server.drives).values())


def test_a_restore_is_refused_while_the_server_runs(server, bucket):
    backup = back_up(server)
    write_all(bucket, FRESH)
    assert "in use" in refuse(server, "metadata", "restore", backup, *server.drives)
    assert bucket.contents() == STOCK | FRESH


def test_a_backup_that_is_cut_short_damaged_or_another_stores_changes_nothing(server, bucket, new_server):
    backup = back_up(server)
    sound = backup.read_bytes()
    unsound = [back_up(new_server().start()).read_bytes(), content(len(sound))]
    unsound += [sound[:length] for length in (0, 20, len(sound) // 2, len(sound) - 1)]
    unsound += [
        sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in (0, 30, len(sound) // 2, len(sound) - 1)
    ]
    server.stop()
    before = fingerprint(server.drives)
    for data in unsound:
        backup.write_bytes(data)
        refuse(server, "metadata", "restore", backup, *server.drives)
    assert fingerprint(server.drives) == before


@pytest.fixture
def forgotten(server, bucket):
    """Restores a backup, and returns the shard files of a large object that was written after it."""
    backup = back_up(server)
    known = set(shard_files(server.drives))
    bucket.write("later", content(SIZES["streamed"], "later"))
    shards = {path: path.read_bytes() for path in set(shard_files(server.drives)) - known}
    assert len(shards) == 6
    restore(server, backup)
    return shards


def test_a_restored_store_holds_clean_up_across_restarts_and_says_why(server, forgotten):
    server.restart()
    report = status(server)
    assert (report["clean_up_held"], report["healthy"]) == (True, False)
    assert "cairn metadata accept" in problems_in(report)


def test_new_writes_after_a_restore_overwrite_no_forgotten_shard(server, bucket, forgotten):
    written = write_all(bucket, FRESH | series(6, SIZES["streamed"], "large"))
    assert bucket.contents() == STOCK | written
    assert {path: path.read_bytes() for path in forgotten} == forgotten


def test_nothing_is_freed_while_clean_up_is_held(server, bucket, forgotten, new_server):
    before = shard_files(server.drives)
    bucket.post_delete(*STOCK).ok()
    # A store without the hold shows how long freeing would take, twice over.
    control = new_server().start().root.new_bucket()
    for _ in range(2):
        control.write("key", STOCK["streamed"])
        control.delete("key").ok()
        wait_until(lambda: not shard_files(control.server.drives), "the control to free space", REPAIR_SECONDS)
    assert shard_files(server.drives) == before


def test_accepting_ends_the_hold_and_removes_the_forgotten_shards(server, bucket, forgotten):
    write_all(bucket, FRESH)
    succeed(server, "metadata", "accept")
    wait_until(lambda: not any(path.exists() for path in forgotten), "the shards to be removed", REPAIR_SECONDS)
    assert_sound(server)
    server.restart()
    assert not wait_until_healthy(server)["clean_up_held"]
    assert bucket.contents() == STOCK | FRESH


def test_a_scrub_names_objects_whose_bytes_were_freed_after_the_backup(server, bucket):
    known = set(shard_files(server.drives))
    bucket.write("freed", content(SIZES["streamed"], "freed"))
    shards = set(shard_files(server.drives)) - known
    backup = back_up(server)
    bucket.delete("freed").ok()
    wait_until(lambda: not any(path.exists() for path in shards), "the shards to be freed", REPAIR_SECONDS)
    restore(server, backup)
    code, report = scrub(server)
    assert (code, lost_keys_in(report)) == (1, ["freed"])
    assert bucket.get("freed").status == 500
