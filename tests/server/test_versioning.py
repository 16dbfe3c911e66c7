from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.data import SIZES, content


@pytest.fixture
def versioned(bucket):
    bucket.set_versioning("Enabled")
    return bucket


def history(bucket):
    """Each listed entry's kind and version id, in the order of the reply."""
    entries = bucket.get(query={"versions": ""}).ok().xml
    return [(each.tag, each.findtext("VersionId")) for each in entries if each.tag in ("Version", "DeleteMarker")]


def at(version):
    return {"versionId": version}


def test_the_status_is_reported(bucket):
    for status in ("Enabled", "Suspended"):
        bucket.set_versioning(status)
        assert bucket.get(query={"versioning": ""}).texts("Status") == [status]


def test_an_unversioned_object_is_the_null_version(bucket):
    assert bucket.write("key", b"data") is None
    assert history(bucket) == [("Version", "null")]
    assert bucket.read("key", query=at("null")) == b"data"


def test_every_version_stays_readable(versioned):
    versions = {versioned.write("key", data): data for data in map(content, SIZES.values())}
    assert history(versioned) == [("Version", version) for version in reversed(versions)]
    for version, data in versions.items():
        reply = versioned.get("key", query=at(version))
        assert (reply.headers["x-amz-version-id"], reply.body) == (version, data)


def test_a_delete_hides_the_key_behind_a_marker(versioned):
    version = versioned.write("key", b"data")
    deleted = versioned.delete("key").ok().headers
    assert deleted["x-amz-delete-marker"] == "true"
    assert history(versioned) == [("DeleteMarker", deleted["x-amz-version-id"]), ("Version", version)]
    reply = versioned.get("key")
    assert (reply.error, reply.headers["x-amz-delete-marker"]) == ((404, "NoSuchKey"), "true")
    assert versioned.keys() == []


def test_a_marker_cannot_be_read(versioned):
    versioned.write("key", b"data")
    marker = versioned.delete("key").headers["x-amz-version-id"]
    assert versioned.get("key", query=at(marker)).error == (405, "MethodNotAllowed")


def test_deleting_the_marker_brings_the_key_back(versioned):
    versioned.write("key", b"data")
    marker = versioned.delete("key").headers["x-amz-version-id"]
    assert versioned.delete("key", query=at(marker)).ok().headers["x-amz-delete-marker"] == "true"
    assert versioned.contents() == {"key": b"data"}


def test_deleting_the_latest_version_uncovers_the_one_before(versioned):
    _, second, third = (versioned.write("key", data) for data in (b"1", b"2", b"3"))
    versioned.delete("key", query=at(second)).ok()
    assert versioned.read("key") == b"3"
    versioned.delete("key", query=at(third)).ok()
    assert versioned.contents() == {"key": b"1"}
    assert versioned.get("key", query=at(third)).error == (404, "NoSuchVersion")


def test_an_object_from_before_versioning_is_kept_as_the_null_version(bucket):
    bucket.write("key", b"before")
    bucket.set_versioning("Enabled")
    version = bucket.write("key", b"after")
    assert history(bucket) == [("Version", version), ("Version", "null")]
    assert bucket.read("key", query=at("null")) == b"before"


def test_a_suspended_write_replaces_only_the_null_version(bucket):
    bucket.write("key", b"first null")
    bucket.set_versioning("Enabled")
    version = bucket.write("key", b"kept")
    bucket.set_versioning("Suspended")
    bucket.write("key", b"second null")
    bucket.write("key", b"third null")
    assert history(bucket) == [("Version", "null"), ("Version", version)]
    assert [bucket.read("key"), bucket.read("key", query=at(version))] == [b"third null", b"kept"]


def test_a_suspended_delete_turns_the_null_version_into_a_marker(versioned):
    version = versioned.write("key", b"kept")
    versioned.set_versioning("Suspended")
    versioned.write("key", b"null")
    versioned.delete("key").ok()
    assert history(versioned) == [("DeleteMarker", "null"), ("Version", version)]


def test_pages_continue_from_a_null_version_in_the_middle(boto, versioned):
    oldest = versioned.write("key", b"1")
    versioned.set_versioning("Suspended")
    versioned.write("key", b"2")
    versioned.set_versioning("Enabled")
    newest = versioned.write("key", b"3")
    pages = boto.get_paginator("list_object_versions").paginate(Bucket=versioned.name, PaginationConfig={"PageSize": 1})
    assert list(pages.search("Versions[].VersionId")) == [newest, "null", oldest]


def test_copying_an_old_version_restores_it(versioned):
    old = versioned.write("key", b"old")
    versioned.write("key", b"new")
    headers = versioned.put_copy("key", versioned.source("key", old)).ok().headers
    assert headers["x-amz-copy-source-version-id"] == old
    assert history(versioned)[0] == ("Version", headers["x-amz-version-id"])
    assert versioned.read("key") == b"old"


def test_a_completed_upload_is_a_new_version(versioned):
    old = versioned.write("key", b"old")
    new = versioned.write_parts("key", [b"new"]).headers["x-amz-version-id"]
    assert history(versioned) == [("Version", new), ("Version", old)]


def test_delete_objects_removes_versions_and_adds_markers(versioned):
    first, second = versioned.write("key", b"1"), versioned.write("key", b"2")
    reply = versioned.post_delete({"Key": "key", "VersionId": first}, "key").ok()
    [marker] = reply.texts("Deleted/DeleteMarkerVersionId")
    assert history(versioned) == [("DeleteMarker", marker), ("Version", second)]


def test_a_bucket_with_only_a_marker_is_not_empty(versioned):
    version = versioned.write("key", b"data")
    marker = versioned.delete("key").headers["x-amz-version-id"]
    versioned.delete("key", query=at(version)).ok()
    assert versioned.delete().error == (409, "BucketNotEmpty")
    versioned.delete("key", query=at(marker)).ok()
    assert versioned.delete().status == 204


def test_concurrent_writes_each_make_a_version(versioned):
    bodies = [content(2000, number) for number in range(32)]
    with ThreadPoolExecutor(32) as pool:
        versions = list(pool.map(lambda body: versioned.write("key", body), bodies))
    assert sorted(history(versioned)) == sorted(("Version", version) for version in versions)
    assert [versioned.read("key", query=at(version)) for version in versions] == bodies
