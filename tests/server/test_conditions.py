import contextlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.checksums import etag
from harness.data import SIZES, content

OLD, OTHER = etag(b"old"), etag(b"other")
PAST, FUTURE = "Sat, 01 Jan 2000 00:00:00 GMT", "Thu, 01 Jan 2099 00:00:00 GMT"
FAILED = (412, "PreconditionFailed")
RACERS = 32


def put(bucket, data, headers):
    return bucket.prepare("PUT", "key", data, headers=headers)


def copy(bucket, data, headers):
    source = etag(data).strip('"')
    bucket.write(source, data)
    return bucket.prepare("PUT", "key", headers=headers | {"x-amz-copy-source": bucket.source(source)})


def complete(bucket, data, headers):
    upload = bucket.start_upload("key")
    upload.put_part(1, data).ok()
    return bucket.prepare("POST", "key", upload.complete_xml(), query={"uploadId": upload.id}, headers=headers)


each_write = pytest.mark.parametrize("write", [put, copy, complete])


def race(server, requests):
    """Holds back each request's last byte, so that all reach their commit together."""
    with contextlib.ExitStack() as stack:
        connections = [(stack.enter_context(server.connect()), bytes(request)) for request in requests]
        with ThreadPoolExecutor(len(requests)) as pool:
            list(pool.map(lambda pair: pair[0].send(pair[1][:-1]), connections))
        for connection, data in connections:
            connection.send(data[-1:])
        return [connection.read_reply().status for connection, _ in connections]


@pytest.fixture
def old(bucket):
    bucket.write("key", b"old")
    return bucket


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"if-match": OLD}, 200),
        ({"if-match": OLD.strip('"')}, 200),
        ({"if-match": f"{OTHER}, {OLD}"}, 200),
        ({"if-match": "*"}, 200),
        ({"if-match": OTHER}, 412),
        ({"if-none-match": OLD}, 304),
        ({"if-none-match": OLD.strip('"')}, 304),
        ({"if-none-match": "*"}, 304),
        ({"if-none-match": OTHER}, 200),
        ({"if-modified-since": PAST}, 200),
        ({"if-modified-since": "not a date"}, 200),
        ({"if-unmodified-since": PAST}, 412),
        ({"if-unmodified-since": FUTURE}, 200),
        ({"if-match": OLD, "if-unmodified-since": PAST}, 200),
        ({"if-none-match": OLD, "if-modified-since": PAST}, 304),
        ({"if-match": OTHER, "range": "bytes=0-1"}, 412),
    ],
    ids=str,
)
def test_reads_honour_conditions(old, headers, status):
    assert [old.get("key", headers=headers).status, old.head("key", headers=headers).status] == [status, status]


def test_an_object_is_not_modified_since_its_own_time(old):
    modified = old.head("key").headers["last-modified"]
    reply = old.get("key", headers={"if-modified-since": modified})
    assert (reply.status, reply.headers["etag"]) == (304, OLD)
    assert old.get("key", headers={"if-unmodified-since": modified}).status == 200


@each_write
@pytest.mark.parametrize("headers", [{"if-none-match": "*"}, {"if-match": OTHER}], ids=str)
def test_a_failed_condition_leaves_the_object(server, old, write, headers):
    assert server.send(write(old, b"new", headers)).error == FAILED
    assert old.read("key") == b"old"


@each_write
@pytest.mark.parametrize("tag", [OLD, OLD.strip('"')], ids=["quoted", "bare"])
def test_if_match_replaces_the_object_it_names(server, old, write, tag):
    server.send(write(old, b"new", {"if-match": tag})).ok()
    assert old.read("key") == b"new"


@each_write
def test_if_match_on_a_missing_key_is_not_found(server, bucket, write):
    assert server.send(write(bucket, b"new", {"if-match": OLD})).error == (404, "NoSuchKey")
    assert bucket.head("key").status == 404


@each_write
def test_a_delete_marker_counts_as_absent(server, old, write):
    old.set_versioning("Enabled")
    old.delete("key").ok()
    server.send(write(old, b"new", {"if-none-match": "*"})).ok()
    assert old.read("key") == b"new"


@each_write
def test_the_error_names_the_condition_that_failed(server, old, write):
    # s3fs raises FileExistsError only when it finds this.
    assert server.send(write(old, b"new", {"if-none-match": "*"})).texts("Condition") == ["If-None-Match"]
    assert server.send(write(old, b"new", {"if-match": OTHER})).texts("Condition") == ["If-Match"]


def test_a_refused_complete_can_be_tried_again(old):
    upload = old.start_upload("key")
    upload.put_part(1, b"new").ok()
    assert upload.post_complete(headers={"if-none-match": "*"}).error == FAILED
    upload.post_complete().ok()
    assert old.read("key") == b"new"


def test_a_condition_is_checked_when_the_upload_ends(server, bucket):
    request = put(bucket, content(SIZES["streamed"]), {"if-none-match": "*", "expect": "100-continue"})
    with server.connect() as connection:
        connection.send(request.head())
        assert connection.read_reply().status == 100
        bucket.write("key", b"quicker")
        connection.send(request.body)
        assert connection.read_reply().error == FAILED
    assert bucket.read("key") == b"quicker"


@pytest.mark.parametrize(
    ("write", "size"), [*((put, size) for size in SIZES.values()), (copy, SIZES["packed"]), (complete, SIZES["packed"])]
)
def test_of_32_writers_that_create_a_key_exactly_one_wins(server, bucket, write, size):
    bodies = [content(size, racer) for racer in range(RACERS)]
    statuses = race(server, [write(bucket, body, {"if-none-match": "*"}) for body in bodies])
    assert Counter(statuses) == {200: 1, 412: RACERS - 1}
    assert bucket.read("key") == bodies[statuses.index(200)]


def test_of_32_writers_that_replace_one_version_exactly_one_wins(server, old):
    bodies = [content(SIZES["packed"], racer) for racer in range(RACERS)]
    statuses = race(server, [put(old, body, {"if-match": OLD}) for body in bodies])
    assert Counter(statuses) == {200: 1, 412: RACERS - 1}
    assert old.read("key") == bodies[statuses.index(200)]


def test_32_writers_without_conditions_all_succeed(server, bucket):
    bodies = [content(SIZES["packed"], racer) for racer in range(RACERS)]
    assert race(server, [put(bucket, body, {}) for body in bodies]) == [200] * RACERS
    assert bucket.read("key") in bodies


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("match", OLD, 200),
        ("match", OTHER, 412),
        ("none-match", OLD, 412),
        ("none-match", OTHER, 200),
        ("modified-since", PAST, 200),
        ("unmodified-since", PAST, 412),
    ],
)
def test_copies_honour_conditions_on_their_source(old, name, value, status):
    headers = {f"x-amz-copy-source-if-{name}": value}
    assert old.put_copy("copy", old.source("key"), headers=headers).status == status
    assert old.start_upload("parts").put_part_copy(1, old.source("key"), headers).status == status
    assert old.head("copy").status == (200 if status == 200 else 404)


def test_a_delete_honours_if_match(old):
    assert old.delete("key", headers={"if-match": OTHER}).error == FAILED
    assert old.keys() == ["key"]
    assert old.delete("key", headers={"if-match": OLD}).status == 204
    assert old.keys() == []


def test_delete_objects_honours_each_etag(old):
    old.write("changed", b"new")
    reply = old.post_delete({"Key": "key", "ETag": OLD}, {"Key": "changed", "ETag": OLD}).ok()
    assert (reply.texts("Deleted/Key"), reply.texts("Error/Code")) == (["key"], ["PreconditionFailed"])
    assert old.keys() == ["changed"]


def test_every_line_of_a_repeated_condition_counts(server, bucket):
    bucket.write("key", b"old")
    request = bucket.prepare("PUT", "key", b"new")
    request.headers |= {"if-none-match": OLD, "If-None-Match": OTHER}
    assert server.send(request).error == FAILED
    assert bucket.read("key") == b"old"
