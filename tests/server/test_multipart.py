from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.checksums import etag, multipart_etag
from harness.data import KIB, MIN_PART, content
from harness.s3 import Upload

PARTS = [content(MIN_PART + 11), content(MIN_PART), content(100 * KIB + 1)]
WHOLE = b"".join(PARTS)
NO_SUCH_UPLOAD = (404, "NoSuchUpload")


@pytest.fixture
def upload(bucket):
    return bucket.start_upload("key")


def test_an_object_appears_only_when_its_upload_completes(bucket, upload):
    for number in (3, 1, 2):
        assert upload.put_part(number, PARTS[number - 1]).headers["etag"] == etag(PARTS[number - 1])
    assert bucket.keys() == []
    upload.post_complete().ok()
    assert bucket.read("key") == WHOLE
    assert bucket.get(query={"uploads": ""}).texts("Upload") == []


def test_the_etag_comes_from_the_parts_and_is_the_same_everywhere(bucket):
    etags = [bucket.write_parts("key", PARTS[1:]).xml.findtext("ETag"), bucket.get().xml.findtext("Contents/ETag")]
    etags.append(bucket.head("key").headers["etag"])
    etags.append(bucket.get("key", headers={"range": "bytes=5-9"}).headers["etag"])
    etags.append(bucket.get("key", query={"partNumber": 2}).headers["etag"])
    assert set(etags) == {multipart_etag(PARTS[1:])}


def test_headers_and_tags_come_from_the_start_of_the_upload(bucket):
    bucket.write_parts("key", [b"data"], headers={"content-type": "a/b", "x-amz-meta-a": "1", "x-amz-tagging": "t=2"})
    headers = bucket.head("key").headers
    assert (headers["content-type"], headers["x-amz-meta-a"], bucket.tags("key")) == ("a/b", "1", {"t": "2"})


@pytest.mark.parametrize("numbers", [(1, 2, 3), (2, 40, 10_000)], ids=["consecutive", "gaps"])
def test_unequal_parts_keep_their_boundaries(bucket, upload, numbers):
    for number, part in zip(numbers, PARTS, strict=True):
        upload.put_part(number, part).ok()
    upload.post_complete().ok()
    first = 0
    for position, part in enumerate(PARTS, 1):  # readers count from 1 to x-amz-mp-parts-count
        reply = bucket.get("key", query={"partNumber": position})
        assert (reply.status, reply.headers["x-amz-mp-parts-count"]) == (206, "3")
        assert reply.headers["content-range"] == f"bytes {first}-{first + len(part) - 1}/{len(WHOLE)}"
        assert reply.body == part
        first += len(part)


def test_head_describes_a_part(bucket):
    bucket.write_parts("key", PARTS[1:])
    headers = bucket.head("key", query={"partNumber": 2}).ok().headers
    assert (headers["content-length"], headers["x-amz-mp-parts-count"]) == (str(len(PARTS[2])), "2")


def test_a_part_past_the_end_cannot_be_read(bucket):
    bucket.write_parts("multipart", [b"data"])
    bucket.write("plain", b"data")
    for key in ("multipart", "plain"):
        assert bucket.read(key, query={"partNumber": 1}) == b"data"
        assert bucket.get(key, query={"partNumber": 2}).error == (416, "InvalidPartNumber")


def test_a_part_and_a_range_cannot_be_asked_for_together(bucket):
    bucket.write("key", b"data")
    assert bucket.get("key", query={"partNumber": 1}, headers={"range": "bytes=0-1"}).error == (400, "InvalidRequest")


def test_one_empty_part_makes_an_empty_object(bucket):
    bucket.write_parts("key", [b""])
    assert bucket.read("key") == b""


def test_a_part_sent_again_replaces_the_first(bucket, upload):
    upload.put_part(1, content(9 * KIB, "first")).ok()
    upload.put_part(1, PARTS[2]).ok()
    upload.post_complete().ok()
    assert bucket.read("key") == PARTS[2]


def test_parts_left_out_are_not_in_the_object(bucket, upload):
    upload.write_parts([b"one", b"two", b"three"])
    upload.post_complete([2]).ok()
    assert bucket.read("key") == b"two"


def test_part_etags_are_accepted_without_quotes(bucket, upload):
    upload.put_part(1, b"data").ok()
    upload.parts[1]["ETag"] = etag(b"data").strip('"')
    upload.post_complete().ok()
    assert bucket.read("key") == b"data"


@pytest.mark.parametrize("change", [{"ETag": etag(b"other")}, {"PartNumber": 2}], ids=["etag", "number"])
def test_completing_with_an_unknown_part_leaves_the_upload_open(upload, change):
    upload.put_part(1, b"data").ok()
    upload.parts[9] = upload.parts[1] | change
    assert upload.post_complete([9]).error == (400, "InvalidPart")
    assert upload.post_complete([1]).status == 200


@pytest.mark.parametrize("numbers", [[2, 1], [1, 1]])
def test_parts_must_be_listed_in_rising_order(upload, numbers):
    upload.write_parts(PARTS[:2])
    assert upload.post_complete(numbers).error == (400, "InvalidPartOrder")


def test_completing_with_no_parts_is_refused(bucket, upload):
    assert upload.post_complete([]).status == 400
    assert bucket.keys() == []


def test_a_retried_complete_succeeds_and_makes_no_second_version(bucket):
    bucket.set_versioning("Enabled")
    upload = bucket.start_upload("key")
    upload.put_part(1, PARTS[2]).ok()
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: upload.post_complete().ok(), range(4)))
    replies.append(upload.post_complete().ok())
    assert {reply.xml.findtext("ETag") for reply in replies} == {multipart_etag(PARTS[2:])}
    assert len(bucket.get(query={"versions": ""}).texts("Version")) == 1
    assert bucket.read("key") == PARTS[2]


def test_a_late_retry_of_complete_does_not_undo_a_newer_write(bucket, upload):
    upload.put_part(1, b"old").ok()
    upload.post_complete().ok()
    bucket.write("key", b"new")
    upload.post_complete()
    assert bucket.read("key") == b"new"


def test_a_completed_upload_takes_no_more_parts(bucket, upload):
    upload.put_part(1, b"data").ok()
    upload.post_complete().ok()
    assert upload.put_part(1, b"late").error == NO_SUCH_UPLOAD
    assert bucket.read("key") == b"data"


def test_an_aborted_upload_is_gone(bucket, upload):
    upload.put_part(1, b"data").ok()
    assert upload.delete().status == 204
    assert {upload.put_part(2, b"x").error, upload.get_parts().error, upload.post_complete().error} == {NO_SUCH_UPLOAD}
    assert bucket.get(query={"uploads": ""}).texts("Upload") == []


def test_a_part_that_ends_after_the_abort_is_refused(server, bucket, upload):
    request = bucket.prepare("PUT", "key", PARTS[2], query=upload.query(1), headers={"expect": "100-continue"})
    with server.connect() as connection:
        connection.send(request.head())
        assert connection.read_reply().status == 100
        upload.delete().ok()
        connection.send(request.body)
        assert connection.read_reply().error == NO_SUCH_UPLOAD


def test_an_upload_id_belongs_to_its_key(bucket, upload):
    assert Upload(bucket, "other", upload.id).put_part(1, b"data").error == NO_SUCH_UPLOAD
    assert Upload(bucket, "key", "made-up").put_part(1, b"data").error == NO_SUCH_UPLOAD


def test_parts_are_listed_in_numeric_order_in_pages(boto, bucket, upload):
    numbers = [1, 2, 10, 255, 256, 1000, 10_000]
    for number in reversed(numbers):
        upload.put_part(number, content(number)).ok()
    pages = boto.get_paginator("list_parts").paginate(
        Bucket=bucket.name, Key="key", UploadId=upload.id, PaginationConfig={"PageSize": 3}
    )
    listed = [[(part["PartNumber"], part["Size"], part["ETag"]) for part in page["Parts"]] for page in pages]
    expected = [(number, number, etag(content(number))) for number in numbers]
    assert listed == [expected[:3], expected[3:6], expected[6:]]


def test_an_object_that_was_put_whole_is_not_taken_for_a_completed_upload(bucket):
    bucket.write("key", b"data")
    upload = Upload(bucket, "key", "0" * 16)
    upload.parts[1] = {"PartNumber": 1, "ETag": b"data".hex()}
    assert upload.post_complete().error == NO_SUCH_UPLOAD
