import pytest

from harness.checksums import ALGORITHMS, checksum, checksum_header, composite_checksum, header_name
from harness.data import KIB, MIN_PART, SIZES, content

ENABLED = {"x-amz-checksum-mode": "ENABLED"}
FULL_OBJECT = {"x-amz-checksum-type": "FULL_OBJECT"}
PARTS = [content(MIN_PART + 1), content(33 * KIB + 5)]
WHOLE = b"".join(PARTS)

each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def checksums(reply):
    """The checksum headers of a reply, by algorithm."""
    return {each: reply.headers[header_name(each)] for each in ALGORITHMS if header_name(each) in reply.ok().headers}


@each_algorithm
@pytest.mark.parametrize("size", [0, *SIZES.values()])
def test_a_checksum_is_echoed_and_kept(bucket, algorithm, size):
    data = content(size)
    expected = {algorithm: checksum(algorithm, data)}
    assert checksums(bucket.put("key", data, headers=checksum_header(algorithm, data))) == expected
    assert checksums(bucket.head("key", headers=ENABLED)) == expected
    reply = bucket.get("key", headers=ENABLED)
    assert checksums(reply) == expected
    assert reply.headers["x-amz-checksum-type"] == "FULL_OBJECT"


@each_algorithm
def test_a_wrong_checksum_stores_nothing(bucket, algorithm):
    assert bucket.put("key", content(9 * KIB), headers=checksum_header(algorithm, b"other")).error == (400, "BadDigest")
    assert bucket.keys() == []


@pytest.mark.parametrize(
    "headers",
    [
        {"x-amz-checksum-sha256": "not base64"},
        {"x-amz-checksum-crc32": checksum("SHA1", b"data")},
        checksum_header("CRC32", b"data") | checksum_header("SHA1", b"data"),
    ],
    ids=["encoding", "length", "two"],
)
def test_a_malformed_checksum_is_refused(bucket, headers):
    assert bucket.put("key", b"data", headers=headers).error == (400, "InvalidRequest")


def test_a_checksum_is_sent_only_when_asked_for(bucket):
    bucket.write("key", b"data", headers=checksum_header("CRC32", b"data"))
    assert checksums(bucket.get("key")) == {}


def test_a_range_carries_no_checksum_of_the_whole_object(bucket):
    bucket.write("key", b"data", headers=checksum_header("CRC32", b"data"))
    assert checksums(bucket.get("key", headers=ENABLED | {"range": "bytes=1-2"})) == {}


def test_an_object_sent_without_a_checksum_gets_crc64nvme(bucket):
    bucket.write("single", PARTS[1])
    bucket.write_parts("multipart", PARTS)
    assert checksums(bucket.head("single", headers=ENABLED)) == {"CRC64NVME": checksum("CRC64NVME", PARTS[1])}
    assert checksums(bucket.head("multipart", headers=ENABLED)) == {"CRC64NVME": checksum("CRC64NVME", WHOLE)}


@pytest.mark.parametrize(
    ("algorithm", "headers", "kind"),
    [
        ("CRC32", {}, "COMPOSITE"),
        ("CRC32C", {}, "COMPOSITE"),
        ("SHA1", {}, "COMPOSITE"),
        ("SHA256", {}, "COMPOSITE"),
        ("CRC64NVME", {}, "FULL_OBJECT"),
        ("CRC32", FULL_OBJECT, "FULL_OBJECT"),
        ("CRC32C", FULL_OBJECT, "FULL_OBJECT"),
    ],
)
def test_a_multipart_checksum_follows_its_type(bucket, algorithm, headers, kind):
    expected = composite_checksum(algorithm, PARTS) if kind == "COMPOSITE" else checksum(algorithm, WHOLE)
    result = bucket.write_parts("key", PARTS, algorithm=algorithm, headers=headers).xml
    assert (result.findtext(f"Checksum{algorithm}"), result.findtext("ChecksumType")) == (expected, kind)
    reply = bucket.head("key", headers=ENABLED)
    assert (checksums(reply), reply.headers["x-amz-checksum-type"]) == ({algorithm: expected}, kind)


@each_algorithm
def test_a_part_is_read_with_its_own_checksum(bucket, algorithm):
    bucket.write_parts("key", PARTS, algorithm=algorithm)
    reply = bucket.get("key", query={"partNumber": 2}, headers=ENABLED)
    assert checksums(reply) == {algorithm: checksum(algorithm, PARTS[1])}


@pytest.mark.parametrize(("algorithm", "kind"), [("SHA256", "FULL_OBJECT"), ("CRC64NVME", "COMPOSITE")])
def test_an_impossible_checksum_type_is_refused(bucket, algorithm, kind):
    headers = {"x-amz-checksum-algorithm": algorithm, "x-amz-checksum-type": kind}
    assert bucket.post("key", query={"uploads": ""}, headers=headers).error == (400, "InvalidRequest")


@each_algorithm
def test_a_part_with_a_wrong_checksum_is_not_kept(bucket, algorithm):
    upload = bucket.start_upload("key", algorithm)
    assert upload.put_part(1, b"data", checksum_header(algorithm, b"other")).error == (400, "BadDigest")
    assert upload.get_parts().ok().texts("Part") == []


def test_completing_checks_each_parts_checksum(bucket):
    upload = bucket.start_upload("key", "SHA256")
    upload.put_part(1, b"data").ok()
    upload.parts[1]["ChecksumSHA256"] = checksum("SHA256", b"other")
    assert upload.post_complete().error == (400, "InvalidPart")


def test_completing_checks_the_whole_objects_checksum(bucket):
    upload = bucket.start_upload("key", "CRC32", FULL_OBJECT)
    upload.write_parts(PARTS)
    assert upload.post_complete(headers=FULL_OBJECT | checksum_header("CRC32", b"other")).error == (400, "BadDigest")
    assert bucket.keys() == []
    upload.post_complete(headers=FULL_OBJECT | checksum_header("CRC32", WHOLE)).ok()


def test_a_copy_keeps_the_checksum(bucket):
    bucket.write("key", PARTS[1], headers=checksum_header("SHA1", PARTS[1]))
    bucket.put_copy("copy", bucket.source("key")).ok()
    assert checksums(bucket.head("copy", headers=ENABLED)) == {"SHA1": checksum("SHA1", PARTS[1])}


def test_a_copy_computes_another_checksum_on_request(bucket):
    bucket.write("key", PARTS[1], headers=checksum_header("CRC32", PARTS[1]))
    bucket.put_copy("copy", bucket.source("key"), headers={"x-amz-checksum-algorithm": "SHA256"}).ok()
    assert checksums(bucket.head("copy", headers=ENABLED)) == {"SHA256": checksum("SHA256", PARTS[1])}
