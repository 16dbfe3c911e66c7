"""The five ways in which SigV4 carries a body."""

import re

import pytest

from harness.checksums import ALGORITHMS, checksum, etag, header_name, md5_header
from harness.data import KIB, MIB, SIZES, content
from harness.signing import (
    CHUNKED_MODES,
    HASHED,
    MODES,
    SIGNED_CHUNKS,
    SIGNED_TRAILER,
    TRAILER_MODES,
    UNSIGNED_TRAILER,
)

each_size = pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)


def replace_body(request, body):
    request.body = body
    request.headers["content-length"] = len(body)


def spoil(body, offset):
    """Changes one byte, and leaves a hexadecimal digit in its place."""
    return body[:offset] + (b"1" if body[offset : offset + 1] == b"0" else b"0") + body[offset + 1 :]


def wrap_in_http_chunks(request, size):
    pieces = [request.body[start : start + size] for start in range(0, len(request.body), size)]
    request.body = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])
    request.headers["transfer-encoding"] = "chunked"
    del request.headers["content-length"]


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("mode", MODES)
def test_every_mode_stores_the_decoded_bytes(bucket, mode):
    for size in (0, *SIZES.values()):
        data = content(size)
        assert bucket.put("key", data, mode=mode).ok().headers["etag"] == etag(data)
        assert bucket.read("key") == data


@pytest.mark.parametrize("mode", MODES)
def test_every_mode_uploads_a_part(bucket, mode):
    data = content(200 * KIB)
    upload = bucket.start_upload("key")
    upload.put_part(1, data, mode=mode).ok()
    upload.post_complete().ok()
    assert bucket.read("key") == data


@pytest.mark.parametrize("mode", CHUNKED_MODES)
@pytest.mark.parametrize("chunk_size", [8 * KIB + 1, 20 * MIB])
def test_chunks_may_have_any_size(bucket, mode, chunk_size):
    data = content(20 * MIB if chunk_size > MIB else 3 * MIB)
    bucket.write("key", data, mode=mode, chunk_size=chunk_size)
    assert bucket.read("key") == data


@pytest.mark.parametrize("mode", CHUNKED_MODES)
def test_framing_may_arrive_a_byte_at_a_time(server, bucket, mode):
    with server.connect() as connection:
        for byte in bytes(bucket.prepare("PUT", "key", b"0\r\n\r\nlooks like framing", mode=mode)):
            connection.send(bytes([byte]))
        connection.read_reply().ok()
    assert bucket.read("key") == b"0\r\n\r\nlooks like framing"


@pytest.mark.parametrize("mode", TRAILER_MODES)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_trailing_checksum_is_kept(bucket, mode, algorithm):
    data = content(70 * KIB)
    bucket.write("key", data, mode=mode, algorithm=algorithm)
    reply = bucket.head("key", headers={"x-amz-checksum-mode": "ENABLED"})
    assert reply.headers[header_name(algorithm)] == checksum(algorithm, data)


@pytest.mark.parametrize("size", [0, *SIZES.values()])
def test_aws_chunks_may_be_wrapped_in_http_chunks(server, bucket, size):
    data = content(size)
    request = bucket.prepare("PUT", "key", data, mode=UNSIGNED_TRAILER, algorithm="CRC64NVME")
    wrap_in_http_chunks(request, 10_007)
    server.send(request).ok()
    assert bucket.read("key") == data


@pytest.mark.parametrize(
    ("sent", "stored"), [("gzip,aws-chunked", "gzip"), ("aws-chunked, gzip", "gzip"), ("aws-chunked", None)]
)
def test_aws_chunked_is_dropped_from_the_content_encoding(bucket, sent, stored):
    bucket.write("key", b"data", mode=UNSIGNED_TRAILER, headers={"content-encoding": sent})
    assert bucket.head("key").ok().headers["content-encoding"] == stored


def test_the_mode_and_not_the_content_encoding_selects_decoding(bucket):
    bucket.write("key", b"data", mode=SIGNED_CHUNKS, headers={"content-encoding": "gzip"})
    assert bucket.read("key") == b"data"


@each_size
@pytest.mark.parametrize(
    ("mode", "error"),
    [
        (HASHED, (400, "XAmzContentSHA256Mismatch")),
        (SIGNED_CHUNKS, (403, "SignatureDoesNotMatch")),
        (SIGNED_TRAILER, (403, "SignatureDoesNotMatch")),
        (UNSIGNED_TRAILER, (400, "BadDigest")),
    ],
)
def test_a_body_changed_on_the_way_leaves_the_old_object(server, bucket, mode, error, size):
    bucket.write("key", b"old")
    data = content(size)
    request = bucket.prepare("PUT", "key", data, mode=mode)
    request.body = spoil(request.body, request.body.index(data[400:420]))
    assert server.send(request).error == error
    assert bucket.read("key") == b"old"


@pytest.mark.parametrize("mode", [SIGNED_CHUNKS, SIGNED_TRAILER])
@pytest.mark.parametrize("which", [0, 1, -2, -1])
def test_each_chunk_and_trailer_signature_is_checked(server, bucket, mode, which):
    request = bucket.prepare("PUT", "key", content(200 * KIB), mode=mode)
    signatures = list(re.finditer(rb"-signature[=:]", request.body))
    request.body = spoil(request.body, signatures[which].end())
    assert server.send(request).error == (403, "SignatureDoesNotMatch")
    assert bucket.keys() == []


@pytest.mark.parametrize("mode", TRAILER_MODES)
def test_a_wrong_trailing_checksum_stores_nothing(bucket, mode):
    trailer = f"x-amz-checksum-crc32:{checksum('CRC32', b'other')}"
    assert bucket.put("key", b"data", mode=mode, trailer=trailer).error == (400, "BadDigest")
    assert bucket.keys() == []


@pytest.mark.parametrize("mode", TRAILER_MODES)
@pytest.mark.parametrize("trailer", ["", "x-amz-meta-other:1"], ids=["none", "another"])
def test_a_promised_trailer_must_come(bucket, mode, trailer):
    assert bucket.put("key", b"data", mode=mode, trailer=trailer).status in (400, 403)
    assert bucket.keys() == []


@pytest.mark.parametrize("mode", CHUNKED_MODES)
@pytest.mark.parametrize("declared", [5000 - 1, 5000 + 1])
def test_the_decoded_length_must_be_true(bucket, mode, declared):
    reply = bucket.put("key", content(5000), mode=mode, headers={"x-amz-decoded-content-length": declared})
    assert reply.status == 400
    assert bucket.keys() == []


@pytest.mark.parametrize("mode", CHUNKED_MODES)
def test_a_body_without_its_final_chunk_stores_nothing(server, bucket, mode):
    request = bucket.prepare("PUT", "key", b"data", mode=mode)
    replace_body(request, request.body[: request.body.index(b"data\r\n") + 6])
    assert server.send(request).status == 400
    assert bucket.keys() == []


@pytest.mark.parametrize(
    "size_line", [b"zz", b"-4", b"", b"ffffffffffffffff", b"1" + b"0" * 15 + b"4", b"4;" + b"x" * 100_000], ids=len
)
def test_a_malformed_chunk_size_stores_nothing(server, bucket, size_line):
    request = bucket.prepare("PUT", "key", b"data", mode=UNSIGNED_TRAILER)
    replace_body(request, size_line + request.body[1:])
    assert server.send(request).status == 400
    assert bucket.keys() == []


@each_size
@pytest.mark.parametrize("mode", MODES)
def test_a_connection_that_ends_early_stores_nothing(server, bucket, mode, size):
    request = bucket.prepare("PUT", "key", content(size), mode=mode)
    with server.connect() as connection:
        connection.send(request.head() + request.body[: size - 1])
        connection.stop_sending()
        assert not connection.read_until_closed().startswith(b"HTTP/1.1 2")
    assert bucket.keys() == []


@each_size
def test_a_wrong_content_md5_stores_nothing(bucket, size):
    assert bucket.put("key", content(size), headers=md5_header(b"other")).error == (400, "BadDigest")
    assert bucket.keys() == []


def test_a_malformed_content_md5_is_refused(bucket):
    assert bucket.put("key", b"data", headers={"content-md5": "c2hvcnQ="}).error == (400, "InvalidDigest")


def test_an_unknown_mode_is_refused(bucket):
    assert bucket.put("key", b"data", headers={"x-amz-content-sha256": "STREAMING-SOMETHING-NEW"}).status == 400
    assert bucket.keys() == []


def test_chunks_that_the_mode_does_not_announce_are_not_stored_as_content(bucket):
    headers = {"content-encoding": "aws-chunked", "x-amz-decoded-content-length": 4}
    assert bucket.put("key", b"4\r\ndata\r\n0\r\n\r\n", headers=headers).error == (400, "InvalidRequest")
    assert bucket.keys() == []


def test_a_trailing_checksum_that_was_not_announced_is_not_ignored(bucket):
    body = f"4\r\ndata\r\n0\r\nx-amz-checksum-crc32:{checksum('CRC32', b'other')}\r\n\r\n".encode()
    reply = bucket.put("key", body, headers={"x-amz-content-sha256": UNSIGNED_TRAILER})
    assert reply.error == (400, "MalformedTrailerError")
    assert bucket.keys() == []
