"""What the drives hold and what they are asked to read."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.data import KIB, MIB, MIN_PART, content
from harness.drives import shard_bytes
from harness.signing import UNSIGNED
from harness.waiting import wait_until

LARGE = content(32 * MIB)
KEPT = content(MIN_PART + 1)
RECLAIM_SECONDS = 60


# Each story stores at least len(LARGE) of garbage and yields; then lets go of it, and yields what must remain.


def deleted(bucket):
    bucket.write("key", LARGE)
    bucket.write("source", KEPT)
    bucket.put_copy("copy", bucket.source("source")).ok()
    yield
    bucket.delete("source").ok()
    bucket.delete("key").ok()
    yield {"copy": KEPT}


def overwritten(bucket):
    bucket.write("key", LARGE)
    yield
    bucket.write("key", b"small")
    yield {"key": b"small"}


def aborted(bucket):
    finished, abandoned = bucket.start_upload("finished"), bucket.start_upload("abandoned")
    finished.write_parts([KEPT])
    finished.write_parts([KEPT])
    abandoned.write_parts([LARGE])
    yield
    finished.post_complete().ok()
    finished.post_complete().ok()
    finished.delete()
    abandoned.delete().ok()
    yield {"finished": KEPT}


def left_out_of_an_upload(bucket):
    upload = bucket.start_upload("key")
    upload.write_parts([LARGE, KEPT])
    yield
    upload.post_complete([2]).ok()
    yield {"key": KEPT}


def cut_off_by_a_crash(bucket):
    with bucket.server.connect() as connection:
        before = shard_bytes(bucket.server.drives)
        connection.send(bucket.prepare("PUT", "key", headers={"content-length": 64 * MIB}, mode=UNSIGNED).head())
        connection.send(LARGE + LARGE[: 16 * MIB])
        wait_until(lambda: shard_bytes(bucket.server.drives) - before >= 1.5 * len(LARGE), "the upload to reach disk")
        bucket.server.kill()
    yield
    bucket.server.start()
    yield {}


def packed_among_survivors(bucket):
    objects = {f"{number:03}": content(100 * KIB, number) for number in range(410)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(bucket.write, objects, objects.values()))
    yield
    bucket.post_delete(*(key for key in objects if not key.endswith("0"))).ok()
    yield {key: data for key, data in objects.items() if key.endswith("0")}


STORIES = [deleted, overwritten, aborted, left_out_of_an_upload, cut_off_by_a_crash, packed_among_survivors]


@pytest.fixture(scope="module")
def endings(new_module_server):
    """Plays every story on a server of its own, so that they wait for the clean-up together."""

    def play(story, server):
        bucket = server.start().root.new_bucket()
        steps = story(bucket)
        next(steps)
        peak = shard_bytes(server.drives)
        return bucket, peak, next(steps)

    with ThreadPoolExecutor(1) as pool:  # a future keeps one story's failure from the others
        return {story: pool.submit(play, story, new_module_server()) for story in STORIES}


@pytest.mark.parametrize("story", STORIES)
def test_garbage_is_freed_and_live_data_is_not(endings, story):
    bucket, peak, survivors = endings[story].result()
    server = bucket.server
    # With parity the garbage takes half as much again, which leaves slack for segments made ahead of time.
    wait_until(lambda: peak - shard_bytes(server.drives) >= len(LARGE), "space to be freed", RECLAIM_SECONDS, pause=0.2)
    assert bucket.contents() == survivors
    server.restart()
    assert bucket.contents() == survivors


@pytest.fixture(scope="module")
def dataset(new_module_server):
    bucket = new_module_server().start().root.new_bucket()
    bucket.write("shard", LARGE)
    for number in range(8):
        bucket.write(f"sample-{number}", content(150 * KIB, number))
    return bucket


@pytest.fixture
def cold(dataset):
    dataset.server.restart()
    dataset.read("shard", headers={"range": "bytes=0-0"})
    return dataset


def drive_bytes_to_read(bucket, key, expected, first=0):
    before = bucket.server.metric("cairn_drive_read_bytes_total")
    assert bucket.read(key, headers={"range": f"bytes={first}-{first + len(expected) - 1}"}) == expected
    return bucket.server.metric("cairn_drive_read_bytes_total") - before


def test_a_cold_150_kib_range_costs_at_most_1_3_times_its_size(cold):
    size, chance = 150 * KIB, random.Random(1)
    starts = [mib * MIB + chance.randrange(MIB) for mib in (9, 27, 3, 21, 13)] + [16 * MIB - size // 2]
    for first in starts:
        assert size <= drive_bytes_to_read(cold, "shard", LARGE[first : first + size], first) <= 1.3 * size


def test_a_cold_packed_object_costs_at_most_1_3_times_its_size(cold):
    for number in (5, 1, 7):
        data = content(150 * KIB, number)
        assert len(data) <= drive_bytes_to_read(cold, f"sample-{number}", data) <= 1.3 * len(data)


def test_shuffled_10_kib_samples_cost_only_the_blocks_they_touch(cold):
    starts = random.Random(1).sample(range(0, len(LARGE) - 10 * KIB, 10 * KIB), 40)
    costs = [drive_bytes_to_read(cold, "shard", LARGE[first : first + 10 * KIB], first) for first in starts]
    assert 0 < sum(costs) <= len(starts) * 2 * 16 * KIB


def test_a_popular_object_is_served_from_the_cache(cold):
    data = content(150 * KIB, 3)
    costs = [drive_bytes_to_read(cold, "sample-3", data) for _ in range(4)]
    assert costs[0] > 0
    assert costs[-1] == 0
    assert cold.server.metric("cairn_cache_hit_bytes_total") >= len(data)


def test_copies_take_no_more_space(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    bucket.write("key", LARGE)
    before = shard_bytes(server.drives)
    assert before >= 1.5 * len(LARGE)
    upload = bucket.start_upload("joined")
    for number in range(1, 5):
        bucket.put_copy(f"copy-{number}", bucket.source("key")).ok()
        upload.put_part_copy(number, bucket.source("key")).ok()
    upload.post_complete().ok()
    assert shard_bytes(server.drives) - before < len(LARGE)
    assert bucket.read("copy-4") == LARGE
    assert bucket.read("joined", query={"partNumber": 3}) == LARGE
