import pytest

from harness.checksums import etag, multipart_etag
from harness.data import KIB, MIN_PART, SIZES, content
from harness.drives import shard_bytes

ORIGINAL = {"content-type": "a/b", "x-amz-meta-old": "1", "x-amz-tagging": "old=1"}
REPLACEMENT = {"content-type": "c/d", "x-amz-meta-new": "2", "x-amz-tagging": "new=2"}


def description(bucket, key):
    headers = bucket.head(key).ok().headers
    return headers["content-type"], headers["x-amz-meta-old"], headers["x-amz-meta-new"], bucket.tags(key)


@pytest.mark.parametrize("size", [0, *SIZES.values()])
def test_a_copy_in_another_bucket_outlives_its_source(server, bucket, size):
    data, other = content(size), server.root.new_bucket()
    bucket.write("a b+c%/é?", data)
    assert other.put_copy("copy", bucket.source("a b+c%/é?")).ok().xml.findtext("ETag") == etag(data)
    bucket.delete("a b+c%/é?").ok()
    bucket.delete().ok()
    assert other.read("copy") == data


def test_a_multipart_object_can_be_copied(bucket):
    parts = [content(MIN_PART), content(9 * KIB)]
    bucket.write_parts("key", parts)
    result = bucket.put_copy("copy", bucket.source("key").lstrip("/")).ok()
    reply = bucket.get("copy")
    assert reply.body == b"".join(parts)
    assert reply.headers["etag"] == result.xml.findtext("ETag")


@pytest.mark.parametrize(
    ("directive", "expected"),
    [
        ({}, ("a/b", "1", None, {"old": "1"})),
        ({"x-amz-metadata-directive": "REPLACE"}, ("c/d", None, "2", {"old": "1"})),
        ({"x-amz-tagging-directive": "REPLACE"}, ("a/b", "1", None, {"new": "2"})),
    ],
    ids=["neither", "metadata", "tags"],
)
def test_a_copy_replaces_only_what_its_directives_name(bucket, directive, expected):
    bucket.write("key", b"data", headers=ORIGINAL)
    bucket.put_copy("copy", bucket.source("key"), headers=REPLACEMENT | directive).ok()
    assert description(bucket, "copy") == expected
    assert description(bucket, "key") == ("a/b", "1", None, {"old": "1"})


def test_a_copy_onto_itself_must_change_something(bucket):
    data = content(SIZES["packed"])
    bucket.write("key", data, headers=ORIGINAL)
    assert bucket.put_copy("key", bucket.source("key")).error == (400, "InvalidRequest")
    bucket.put_copy("key", bucket.source("key"), headers=REPLACEMENT | {"x-amz-metadata-directive": "REPLACE"}).ok()
    assert bucket.read("key") == data
    assert bucket.head("key").headers["content-type"] == "c/d"


def test_a_missing_source_leaves_the_target_alone(bucket):
    bucket.write("key", b"kept")
    assert bucket.put_copy("key", bucket.source("missing")).error == (404, "NoSuchKey")
    assert bucket.put_copy("key", "/never-made/key").error == (404, "NoSuchBucket")
    assert bucket.put_copy("key", "no-key").error == (400, "InvalidArgument")
    assert bucket.read("key") == b"kept"


def test_parts_can_be_copied_whole_or_by_range(bucket):
    halves = [content(MIN_PART), content(MIN_PART + 3)]
    whole = b"".join(halves)
    bucket.write("plain", halves[1])
    bucket.write_parts("multipart", halves)
    upload = bucket.start_upload("key")
    upload.put_part_copy(1, bucket.source("plain")).ok()
    parts = [halves[1]]
    for first, end in [(0, MIN_PART), (MIN_PART - 7, 2 * MIN_PART), (5, 6)]:
        parts.append(whole[first:end])
        headers = {"x-amz-copy-source-range": f"bytes={first}-{end - 1}"}
        upload.put_part_copy(len(parts), bucket.source("multipart"), headers).ok()
    bucket.post_delete("plain", "multipart").ok()
    assert upload.post_complete().ok().xml.findtext("ETag") == multipart_etag(parts)
    assert bucket.read("key") == b"".join(parts)


@pytest.mark.parametrize("asked", ["bytes=0-4", "bytes=2-1", "bytes=1-", "0-1"])
def test_a_part_copy_needs_an_exact_range_within_its_source(bucket, asked):
    bucket.write("source", b"data")
    reply = bucket.start_upload("key").put_part_copy(1, bucket.source("source"), {"x-amz-copy-source-range": asked})
    assert reply.error == (400, "InvalidArgument")


def test_a_part_copy_of_many_small_pieces_is_written_anew(new_server):
    """If the tail's pieces were always shared, their number would double in each round."""
    server = new_server(drives=1).start()
    bucket, head, rounds = server.root.new_bucket(), content(MIN_PART), 6
    bucket.write_parts("original", [head, b"x"])
    bucket.put_copy("key", bucket.source("original")).ok()
    for doublings in range(rounds):
        upload = bucket.start_upload("key")
        upload.put_part_copy(1, bucket.source("key")).ok()
        tail = {"x-amz-copy-source-range": f"bytes={MIN_PART}-{MIN_PART + 2**doublings - 1}"}
        upload.put_part_copy(2, bucket.source("key"), tail).ok()
        upload.post_complete().ok()
    assert bucket.read("key") == head + b"x" * 2**rounds
    assert shard_bytes(server.drives) >= 2 * MIN_PART
