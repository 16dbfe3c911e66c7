import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from email.utils import parsedate_to_datetime

import pytest

from harness.checksums import checksum_header, etag, md5_header
from harness.data import EDGE_SIZES, KIB, MIB, SIZES, content
from harness.s3 import delete_xml
from harness.signing import SIGNERS, sign_v2

AWKWARD_KEYS = [
    *("a b", "a+b", "a%b", "a%2Fb", "a%20b", "a//b", "a/../b", "../up", "./here", "..", "/leading", "trailing/", "/"),
    *("a", "a/b", " padded ", "q?x=1&y#z", "<&>\"'", "back\\slash", "tab\tline\n", "~!*()$,;:@=", "naïve/日本語/😀"),
]
STORED_HEADERS = {
    "cache-control": "max-age=60",
    "content-disposition": 'attachment; filename="a b.txt"',
    "content-encoding": "gzip",
    "content-language": "fr",
    "content-type": "text/x-test; charset=utf-8",
    "expires": "Thu, 01 Jan 2099 00:00:00 GMT",
    "x-amz-meta-epoch": "7",
    "x-amz-meta-note": "two  spaces",
}


@pytest.mark.parametrize("size", EDGE_SIZES)
def test_an_object_reads_back_with_its_md5_as_etag(bucket, size):
    data = content(size)
    assert bucket.put("key", data).ok().headers["etag"] == etag(data)
    assert bucket.read("key") == data
    assert bucket.head("key").headers["content-length"] == str(size)


def test_objects_of_every_edge_size_read_back_after_a_restart(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    objects = {str(size): content(size) for size in EDGE_SIZES}
    for key, data in objects.items():
        bucket.write(key, data)
    server.restart()
    assert bucket.contents() == objects


def test_concurrent_uploads_each_get_their_own_md5(bucket):
    bodies = [content(number * 97 * KIB + number, number) for number in range(32)]
    with ThreadPoolExecutor(32) as pool:
        etags = list(pool.map(lambda body: bucket.put(str(len(body)), body).ok().headers["etag"], bodies))
    assert etags == [etag(body) for body in bodies]
    assert bucket.contents() == {str(len(body)): body for body in bodies}


@pytest.mark.parametrize("sign", SIGNERS)
def test_keys_are_opaque_bytes(bucket, sign):
    for key in AWKWARD_KEYS:
        bucket.write(key, key.encode(), sign=sign)
    assert bucket.keys() == sorted(AWKWARD_KEYS, key=str.encode)
    assert [bucket.read(key, sign=sign).decode() for key in AWKWARD_KEYS] == AWKWARD_KEYS


def test_a_literal_plus_in_the_path_is_a_plus(server, bucket):
    request = bucket.prepare("PUT", "a+b", b"data")
    request.path = request.path.replace("%2B", "+")
    server.send(request).ok()
    assert bucket.keys() == ["a+b"]


@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_stored_headers_come_back(bucket, method):
    bucket.write("key", b"data", headers=STORED_HEADERS)
    headers = bucket.request(method, "key").ok().headers
    assert {name: headers[name] for name in STORED_HEADERS} == STORED_HEADERS


def test_an_overwrite_drops_the_old_headers(bucket):
    bucket.write("key", b"old", headers=STORED_HEADERS)
    bucket.write("key", b"new")
    reply = bucket.get("key")
    assert reply.body == b"new"
    assert [name for name in STORED_HEADERS if name in reply.headers] == ["content-type"]
    assert reply.headers["content-type"].endswith("/octet-stream")


def test_the_query_overrides_reply_headers(bucket):
    bucket.write("key", b"data", headers=STORED_HEADERS)
    wanted = {"content-type": "a/b", "content-disposition": "inline", "cache-control": "no-store"}
    headers = bucket.get("key", query={f"response-{name}": value for name, value in wanted.items()}).ok().headers
    assert {name: headers.get_all(name) for name in wanted} == {name: [value] for name, value in wanted.items()}


def test_head_and_the_listing_agree_on_the_time(bucket):
    bucket.write("key", b"data")
    modified = parsedate_to_datetime(bucket.head("key").headers["last-modified"])
    listed = datetime.fromisoformat(bucket.get().xml.findtext("Contents/LastModified"))
    assert listed.replace(microsecond=0) == modified
    assert abs(modified.timestamp() - time.time()) < 600


def test_a_missing_key_is_not_found(bucket):
    reply = bucket.get("missing")
    assert reply.error == (404, "NoSuchKey")
    assert reply.xml.findtext("RequestId") == reply.headers["x-amz-request-id"]
    assert bucket.head("missing").status == 404


def test_readers_see_one_whole_version_while_a_key_is_overwritten(bucket):
    versions = {etag(data): data for data in map(content, SIZES.values())}
    bucket.write("key", content(SIZES["inline"]))
    with ThreadPoolExecutor(4) as pool:
        steps = [
            (pool.submit(bucket.write, "key", data), pool.submit(bucket.get, "key"))
            for data in [*versions.values()] * 8
        ]
    for write, read in steps:
        write.result()
        assert read.result().body == versions[read.result().headers["etag"]]


def test_a_download_under_way_outlasts_a_delete(server, bucket):
    data = content(24 * MIB)
    bucket.write("key", data)
    with server.connect(receive_buffer=64 * KIB) as connection:
        connection.send(bytes(bucket.prepare("GET", "key")))
        reply = connection.read_head()
        bucket.delete("key").ok()
        assert connection.read_body(reply).body == data


def test_deleting_twice_succeeds(bucket):
    bucket.write("key", b"data")
    assert [bucket.delete("key").status, bucket.delete("key").status] == [204, 204]
    assert bucket.get("key").status == 404


def test_delete_objects_reports_each_key_even_a_missing_one(bucket):
    for key in ("a", "<&>", " padded ", "kept"):
        bucket.write(key, b"data")
    reply = bucket.post_delete("a", "<&>", " padded ", "missing").ok()
    assert sorted(reply.texts("Deleted/Key")) == [" padded ", "<&>", "a", "missing"]
    assert bucket.keys() == ["kept"]


def test_a_quiet_delete_reports_no_successes(bucket):
    bucket.write("key", b"data")
    assert list(bucket.post_delete("key", quiet="true").ok().xml) == []
    assert bucket.keys() == []


@pytest.mark.parametrize("algorithm", ["CRC32", "CRC64NVME", "SHA256"])
def test_delete_objects_takes_any_checksum_in_place_of_md5(bucket, algorithm):
    bucket.write("key", b"data")
    body = delete_xml("key")
    bucket.post(None, body, query={"delete": ""}, headers=checksum_header(algorithm, body)).ok()
    assert bucket.keys() == []


@pytest.mark.parametrize("headers", [md5_header(b"other"), checksum_header("CRC32", b"other")], ids=["MD5", "CRC32"])
def test_delete_objects_with_a_wrong_checksum_deletes_nothing(bucket, headers):
    bucket.write("key", b"data")
    assert bucket.post(None, delete_xml("key"), query={"delete": ""}, headers=headers).error == (400, "BadDigest")
    assert bucket.keys() == ["key"]


@pytest.mark.parametrize(("quiet", "reported"), [(" True ", []), ("1", []), ("0", ["key"])])
def test_quiet_may_be_any_xml_boolean(bucket, quiet, reported):
    assert bucket.post_delete("key", quiet=quiet).ok().texts("Deleted/Key") == reported


def test_white_space_in_a_delete_counts_only_in_the_key(bucket):
    for key in ("key", " key "):
        bucket.write(key, b"data")
    bucket.post_delete({"Key": " key ", "VersionId": "\n  null\n", "ETag": f" {etag(b'data')} "}).ok()
    assert bucket.keys() == ["key"]


def test_a_listing_is_well_formed_whatever_bytes_it_echoes(server, bucket):
    request = bucket.prepare("GET", sign=sign_v2)
    request.query["prefix"] = b"caf\xe9"
    assert server.send(request).ok().xml.findtext("Prefix") == "caf?"
