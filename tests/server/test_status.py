"""`cairn status`, and what the commands that look after a store share."""

import pytest

from harness.drives import metadata_holders, shard_bytes, take_away
from harness.health import (
    drives_in,
    problems_in,
    refuse,
    status,
    succeed,
    wait_for_state,
    wait_for_status,
    wait_until_healthy,
)
from harness.server import run_cairn
from harness.stock import STOCK, stocked_bucket


def test_a_healthy_store_has_nothing_to_report(new_server):
    server = new_server().start()
    report = wait_until_healthy(server)
    expected = {
        "read_only": False,
        "code": "4+2",
        "stored_bytes": 0,
        "losses_survivable": 2,
        "metadata_copies": {"sound": 3, "wanted": 3},
        "repair": {"segments_waiting": 0, "bytes_waiting": 0, "rebuilt_bytes": 0, "mended_blocks": 0, "moving": False},
        "clean_up_held": False,
        "lost_objects": [],
        "problems": [],
    }
    assert {name: report[name] for name in expected} == expected
    assert drives_in(report, "state") == {str(drive): "ok" for drive in server.drives}
    assert len(set(drives_in(report, "id").values())) == 6
    assert all(0 < each["free_bytes"] <= each["capacity_bytes"] for each in [report, *report["drives"]])


@pytest.mark.parametrize(("drives", "code", "losses"), [(1, "1+0", 0), (3, "2+1", 1), (10, "8+2", 2)])
def test_the_losses_survivable_follow_the_code(new_server, drives, code, losses):
    server = new_server(drives=drives)
    stocked_bucket(server)
    report = status(server)
    assert (report["healthy"], report["code"], report["losses_survivable"]) == (True, code, losses)


def test_stored_bytes_count_parity_and_add_up_over_the_drives(new_server):
    server = new_server()
    stocked_bucket(server)
    server.restart()
    coded = 1.5 * sum(map(len, STOCK.values()))
    report = wait_for_status(server, lambda report: report["stored_bytes"] >= 0.99 * coded, "the data to be counted")
    assert report["stored_bytes"] <= shard_bytes(server.drives)
    assert sum(drives_in(report, "stored_bytes").values()) == report["stored_bytes"]


def test_each_missing_drive_is_a_problem_with_a_remedy(new_server):
    server = new_server()
    stocked_bucket(server)
    for count, drive in enumerate(metadata_holders(server.drives)[:2], 1):
        take_away(drive)
        wait_for_state(server, [drive], "missing")
        report = wait_for_status(server, lambda report, n=count: report["losses_survivable"] == 2 - n, "the count")
        assert str(drive) in problems_in(report)
        assert all(problem["cause"] and problem["remedy"] for problem in report["problems"])
        assert (report["healthy"], report["read_only"], report["lost_objects"]) == (False, False, [])


def test_without_json_it_tells_a_person_the_drives_and_the_problems(new_server):
    server = new_server().start()
    server.stop()
    take_away(server.drives[0])
    server.start()
    problems, printed = status(server)["problems"], succeed(server, "status")
    assert problems
    for text in ("4+2", "missing", *map(str, server.drives), *(problem["remedy"] for problem in problems)):
        assert text in printed


def test_a_salvaged_store_is_read_only_and_names_what_cannot_be_read(new_server):
    server = new_server()
    bucket = stocked_bucket(server)
    server.stop()
    for drive in set(server.drives) - set(metadata_holders(server.drives)):
        take_away(drive)
    server.start(["--salvage", *server.arguments()])
    report = wait_for_status(server, lambda report: report["lost_objects"], "the loss to be reported")
    assert (report["healthy"], report["read_only"], report["losses_survivable"]) == (False, True, -1)
    assert {"bucket": bucket.name, "key": "streamed"} in report["lost_objects"]


def test_status_fails_when_no_server_answers(new_server):
    server = new_server().start()
    server.stop()
    assert str(server.port) in refuse(server, "status")


def test_only_root_looks_after_the_store(new_server, folder):
    server = new_server(drives=7).start()
    keys = server.add_user("someone").keys
    before = wait_until_healthy(server)
    for words in (
        ["status"],
        ["scrub"],
        ["drive", "add", folder],
        ["drive", "drain", server.drives[0]],
        ["metadata", "backup", folder / "backup"],
        ["metadata", "accept"],
    ):
        assert "denied" in refuse(server, *words, keys=keys).lower()
    after = status(server)
    assert (drives_in(after, "state"), after["scrub"]) == (drives_in(before, "state"), before["scrub"])
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    "words", ["status", "scrub", "drive add", "drive drain", "metadata backup", "metadata restore", "metadata accept"]
)
def test_every_command_has_help_with_an_example(words):
    done = run_cairn(*words.split(), "--help")
    assert done.returncode == 0
    assert f"cairn {words}" in done.stdout.partition("Example")[2]
