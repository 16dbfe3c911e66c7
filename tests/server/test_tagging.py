from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.data import SIZES, content
from harness.s3 import tagging_xml


def put_tags(bucket, key, pairs, query=None):
    return bucket.put_subresource(key, "tagging", tagging_xml(pairs), query)


def test_tags_sent_with_an_object_are_decoded_and_counted(bucket):
    bucket.write("key", b"data", headers={"x-amz-tagging": "a%20b=c%2Bd&empty="})
    assert bucket.tags("key") == {"a b": "c+d", "empty": ""}
    assert bucket.get("key").headers["x-amz-tagging-count"] == "2"


def test_new_tags_replace_the_old_and_leave_the_object_alone(bucket):
    bucket.write("key", b"data", headers={"x-amz-tagging": "old=1"})
    listing = bucket.get().body
    put_tags(bucket, "key", [("new", "2")]).ok()
    assert bucket.tags("key") == {"new": "2"}
    assert (bucket.get().body, bucket.read("key")) == (listing, b"data")


def test_tags_can_be_deleted(bucket):
    bucket.write("key", b"data", headers={"x-amz-tagging": "a=1"})
    assert bucket.delete("key", query={"tagging": ""}).status == 204
    assert (bucket.tags("key"), bucket.read("key")) == ({}, b"data")


def test_each_version_has_its_own_tags(bucket):
    bucket.set_versioning("Enabled")
    old = {"versionId": bucket.write("key", b"old")}
    bucket.write("key", b"new")
    put_tags(bucket, "key", [("a", "1")], old).ok()
    assert (bucket.tags("key", old), bucket.tags("key")) == ({"a": "1"}, {})


def test_a_missing_key_cannot_be_tagged(bucket):
    assert put_tags(bucket, "key", [("a", "1")]).error == (404, "NoSuchKey")


def test_ten_tags_of_the_greatest_length_fit(bucket):
    bucket.write("key", b"data")
    tags = {str(number) * 128: "v" * 256 for number in range(10)}
    put_tags(bucket, "key", tags.items()).ok()
    assert bucket.tags("key") == tags


@pytest.mark.parametrize(
    "pairs",
    [[(str(number), "") for number in range(11)], [("k" * 129, "")], [("k", "v" * 257)], [("k", "1"), ("k", "2")]],
    ids=["eleven", "long key", "long value", "twice"],
)
def test_bad_tags_leave_the_old_ones(bucket, pairs):
    bucket.write("key", b"data", headers={"x-amz-tagging": "a=1"})
    assert put_tags(bucket, "key", pairs).error in [(400, "InvalidTag"), (400, "BadRequest")]
    assert bucket.tags("key") == {"a": "1"}


def test_a_bucket_has_tags(bucket):
    put_tags(bucket, None, [("team", "vision")]).ok()
    assert bucket.tags() == {"team": "vision"}
    assert bucket.delete(query={"tagging": ""}).status == 204
    assert bucket.get(query={"tagging": ""}).error == (404, "NoSuchTagSet")


def test_a_tag_update_never_brings_back_overwritten_bytes(bucket):
    bucket.write("key", b"first")
    with ThreadPoolExecutor(4) as pool:
        for step in range(20):
            data = content(SIZES["packed"], step)
            taggers = [pool.submit(put_tags, bucket, "key", [("n", number)]) for number in range(4)]
            bucket.write("key", data)
            assert [tagger.result().status for tagger in taggers] == [200] * 4
            assert bucket.read("key") == data


def test_tags_written_as_text_do_not_clear_the_tags(bucket):
    bucket.write("key", b"data", headers={"x-amz-tagging": "a=1"})
    reply = bucket.put_subresource("key", "tagging", b"<Tagging><TagSet>b=2</TagSet></Tagging>")
    assert reply.error == (400, "MalformedXML")
    assert bucket.tags("key") == {"a": "1"}
