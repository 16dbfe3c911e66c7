import contextlib
import time

import pytest

from harness.checksums import md5_header
from harness.data import GIB, KIB, MIB, MIN_PART, SIZES, content
from harness.s3 import delete_xml
from harness.signing import UNSIGNED, UNSIGNED_TRAILER

MALFORMED = (400, "MalformedXML")


@pytest.mark.parametrize("longest", ["k" * 1024, "é" * 512], ids=["ascii", "two-byte"])
def test_a_key_has_at_most_1024_bytes(bucket, longest):
    bucket.write(longest, b"data")
    assert bucket.put(longest + "k", b"data").error == (400, "KeyTooLongError")
    assert bucket.put_copy(longest + "k", bucket.source(longest)).error == (400, "KeyTooLongError")
    assert bucket.post(longest + "k", query={"uploads": ""}).error == (400, "KeyTooLongError")
    assert bucket.keys() == [longest]


def test_user_metadata_has_at_most_2_kib(bucket):
    bucket.write("fits", b"", headers={"x-amz-meta-a": "v" * 1000, "x-amz-meta-b": "v" * 1000})
    too_much = {"x-amz-meta-a": "v" * 1024, "x-amz-meta-b": "v" * 1024}
    assert bucket.put("key", headers=too_much).error == (400, "MetadataTooLarge")
    assert bucket.post("key", query={"uploads": ""}, headers=too_much).error == (400, "MetadataTooLarge")
    assert bucket.keys() == ["fits"]


@pytest.mark.parametrize("number", [0, -1, 10_001, 2**32 + 1, "one"])
def test_part_numbers_run_from_1_to_10000(bucket, number):
    assert bucket.start_upload("key").put_part(number, b"data").error == (400, "InvalidArgument")


def test_every_part_but_the_last_has_at_least_5_mib(bucket):
    upload = bucket.start_upload("key")
    upload.write_parts([content(MIN_PART - 1), b"last"])
    assert upload.post_complete().error == (400, "EntityTooSmall")
    assert bucket.keys() == []


@pytest.mark.parametrize("as_part", [False, True], ids=["object", "part"])
@pytest.mark.parametrize(
    ("mode", "header"), [(UNSIGNED, "content-length"), (UNSIGNED_TRAILER, "x-amz-decoded-content-length")]
)
def test_more_than_5_gib_is_refused_before_it_is_sent(server, bucket, mode, header, as_part):
    query = bucket.start_upload("key").query(1) if as_part else {}
    headers = {"content-length": 6 * GIB} | {header: 5 * GIB + 1}
    with server.connect() as connection:
        connection.send(bucket.prepare("PUT", "key", query=query, headers=headers, mode=mode).head())
        assert connection.read_reply().error == (400, "EntityTooLarge")


def test_headers_have_at_most_32_kib(bucket):
    bucket.write("fits", b"data", headers={"x-padding": "p" * (30 * KIB)})
    reply = bucket.put("key", b"data", headers={"x-padding": "p" * (33 * KIB)})
    assert reply.error == (400, "RequestHeaderSectionTooLarge")
    assert bucket.keys() == ["fits"]


def test_xml_has_at_most_8_mib(bucket):
    bucket.write("key", b"kept")
    body = delete_xml("key").replace(b"</Delete>", b" " * (8 * MIB) + b"</Delete>")
    reply = bucket.post(None, body, query={"delete": ""}, headers=md5_header(body))
    assert reply.error == (400, "MaxMessageLengthExceeded")
    assert bucket.keys() == ["key"]


def test_delete_objects_takes_at_most_1000_keys(bucket):
    keys = [f"{number:04}".ljust(200, "k") for number in range(1001)]
    bucket.write(keys[0], b"data")
    assert bucket.post_delete(*keys).error == MALFORMED
    assert bucket.keys() == keys[:1]
    assert len(bucket.post_delete(*keys[:1000]).ok().texts("Deleted")) == 1000


@pytest.mark.parametrize(
    "template",
    [
        b"not xml",
        b"<ROOT>",
        b"<ROOT></Other>",
        b"<Other/>",
        b"<ROOT>" + b"<a>" * 200_000 + b"</a>" * 200_000 + b"</ROOT>",
    ],
    ids=["text", "unclosed", "mismatched", "wrong root", "deep"],
)
def test_malformed_xml_changes_nothing(bucket, template):
    bucket.write("key", b"kept", headers={"x-amz-tagging": "a=1"})
    upload = bucket.start_upload("key")
    before = bucket.state()
    for method, key, query, root in [
        ("POST", None, {"delete": ""}, b"Delete"),
        ("PUT", "key", {"tagging": ""}, b"Tagging"),
        ("POST", "key", {"uploadId": upload.id}, b"CompleteMultipartUpload"),
    ]:
        body = template.replace(b"ROOT", root)
        assert bucket.request(method, key, body, query=query, headers=md5_header(body)).error == MALFORMED, root
    assert bucket.state() == before


@pytest.fixture(scope="module")
def impatient(new_module_server):
    return new_module_server(settings="limits: {idle: 2s}").start()


def test_an_idle_upload_times_out_and_stores_nothing(impatient):
    bucket = impatient.root.new_bucket()
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(impatient.connect()) for _ in SIZES]
        for connection, (key, size) in zip(connections, SIZES.items(), strict=True):
            connection.send(bytes(bucket.prepare("PUT", key, content(size)))[:-10])
        assert {connection.read_reply().error for connection in connections} == {(400, "RequestTimeout")}
    assert bucket.keys() == []


def test_a_slow_upload_that_keeps_moving_does_not_time_out(impatient):
    bucket = impatient.root.new_bucket()
    request = bucket.prepare("PUT", "key", b"slow but sure")
    with impatient.connect() as connection:
        connection.send(request.head())
        for byte in request.body:
            time.sleep(0.2)
            connection.send(bytes([byte]))
        assert connection.read_reply().status == 200


def test_a_connection_that_never_finishes_its_headers_is_closed(impatient):
    with impatient.connect() as connection:
        connection.send(b"GET / HTTP/1.1\r\nHost: 127")
        assert connection.read_until_closed()[:10] in (b"", b"HTTP/1.1 4")


def test_connections_beyond_the_limit_wait_for_one_to_close(new_server):
    server = new_server(settings="limits: {connections: 8}").start()
    request = server.root.prepare("GET", "/")
    with contextlib.ExitStack() as stack:
        admitted = [stack.enter_context(server.connect()) for _ in range(8)]
        for connection in admitted:
            connection.exchange(request).ok()
        waiting = stack.enter_context(server.connect())
        waiting.send(bytes(request))
        assert waiting.silent_for(0.5)
        admitted[0].close()
        assert waiting.read_reply().status == 200
