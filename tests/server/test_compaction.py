"""Overwrites, crashes and writes made with drives missing waste no space for long."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.data import KIB, SIZES
from harness.drives import shard_bytes, take_away
from harness.health import REPAIR_SECONDS, assert_sound, contents_without, is_at_rest, wait_for_status
from harness.stock import FRESH, series, write_all
from harness.waiting import wait_until


def size_of(objects):
    return sum(map(len, objects.values()))


def is_compact(server, objects):
    return shard_bytes(server.drives) <= 1.2 * 1.5 * size_of(objects)


def wait_until_compact(server, objects):
    wait_until(lambda: is_compact(server, objects), "disk use to settle", REPAIR_SECONDS, pause=0.1)


# Each story returns what the bucket must hold.


def overwritten_ten_times(server, bucket):
    keys = [f"packed-{number}" for number in range(100)] + [f"streamed-{number}" for number in range(6)]
    objects = {}
    for turn in range(11):
        bodies = series(100, SIZES["packed"], f"packed {turn}") | series(6, SIZES["streamed"], f"streamed {turn}")
        pairs = list(zip(keys, bodies.values(), strict=True))
        # Each overwrite spares some keys, so that no segment dies whole.
        objects |= write_all(bucket, dict(random.Random(turn).sample(pairs, 95 if turn else len(pairs))))
    return objects


def killed_during_compaction(server, bucket):
    objects = write_all(bucket, series(900, 100 * KIB + 1, "packed"))
    deleted = list(objects)[::3]
    bucket.post_delete(*deleted).ok()
    kept = {key: data for key, data in objects.items() if key not in deleted}

    def under_way_or_over():
        return server.metric("cairn_compacted_bytes_total") > 0 or is_compact(server, kept)

    for _ in range(2):
        wait_until(under_way_or_over, "compaction", REPAIR_SECONDS, pause=0.003)
        server.kill()
        server.start()
    return kept


def written_with_two_drives_away(server, bucket):
    server.stop()
    away = {drive: take_away(drive) for drive in server.drives[:2]}
    server.start()
    write_all(bucket, FRESH)
    assert shard_bytes(server.drives) >= 2 * size_of(FRESH)  # 2+2
    for drive, folder in away.items():
        folder.rename(drive)
    return FRESH


@pytest.fixture(scope="module")
def play(new_module_server):
    """Plays the stories at once, each on a server of its own, so that they wait for compaction together."""

    def run(story, server):
        bucket = server.start().root.new_bucket()
        return server, bucket, story(server, bucket)

    stories = [overwritten_ten_times, killed_during_compaction, written_with_two_drives_away]
    with ThreadPoolExecutor(len(stories)) as pool:
        endings = {story: pool.submit(run, story, new_module_server()) for story in stories}
        yield lambda story: endings[story].result()


def test_ten_overwrites_settle_within_1_2_times_the_coded_size(play):
    server, bucket, objects = play(overwritten_ten_times)
    wait_until_compact(server, objects)
    assert server.metric("cairn_compacted_bytes_total") > 0
    assert bucket.contents() == objects


def test_narrow_writes_are_widened_once_the_drives_are_back(play):
    server, bucket, objects = play(written_with_two_drives_away)
    size = size_of(objects)
    wait_for_status(server, lambda report: is_at_rest(report) and report["stored_bytes"] < 1.7 * size, "4+2")
    assert all(shard_bytes([drive]) >= size / 5 for drive in server.drives)
    assert contents_without(bucket, server.drives[2:4]) == objects


def test_kills_during_compaction_lose_nothing_and_leak_nothing(play):
    server, bucket, objects = play(killed_during_compaction)
    wait_until_compact(server, objects)
    assert_sound(server)
    assert contents_without(bucket, server.drives[:2]) == objects
