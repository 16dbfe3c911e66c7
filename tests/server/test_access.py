"""Who gets in, and what a reply or a log may give away."""

import pytest

from harness.checksums import etag, md5_header
from harness.s3 import Client, delete_xml, tagging_xml, versioning_xml
from harness.server import METRICS_TOKEN
from harness.signing import MODES, Keys, anonymous, presign_v2, presign_v4, sign_v2

DENIED = (403, "AccessDenied")
WAYS_TO_SIGN = {mode: {"mode": mode} for mode in MODES}
WAYS_TO_SIGN |= {sign.__name__: {"sign": sign} for sign in (presign_v4, sign_v2, presign_v2)}


class Target:
    """A bucket with something for every operation to act on."""

    def __init__(self, bucket):
        self.bucket = bucket
        bucket.write("key", b"private", headers={"x-amz-tagging": "a=1"})
        self.upload = bucket.start_upload("upload")
        self.upload.put_part(1, b"part").ok()

    def state(self):
        return [self.bucket.state(), self.upload.get_parts().ok().body, self.bucket.get(query={"tagging": ""}).status]

    def routes(self):
        """By operation: the method, key, query, headers and body."""
        upload, part = {"uploadId": self.upload.id}, self.upload.query(2)
        copy, tags = {"x-amz-copy-source": self.bucket.source("key")}, tagging_xml([("b", "2")])
        return {
            "HeadBucket": ("HEAD", None, {}, {}, b""),
            "DeleteBucket": ("DELETE", None, {}, {}, b""),
            "ListObjects": ("GET", None, {}, {}, b""),
            "ListObjectsV2": ("GET", None, {"list-type": 2}, {}, b""),
            "ListObjectVersions": ("GET", None, {"versions": ""}, {}, b""),
            "ListMultipartUploads": ("GET", None, {"uploads": ""}, {}, b""),
            "GetBucketAcl": ("GET", None, {"acl": ""}, {}, b""),
            "GetBucketLocation": ("GET", None, {"location": ""}, {}, b""),
            "GetBucketPolicy": ("GET", None, {"policy": ""}, {}, b""),
            "GetBucketVersioning": ("GET", None, {"versioning": ""}, {}, b""),
            "PutBucketVersioning": ("PUT", None, {"versioning": ""}, {}, versioning_xml("Enabled")),
            "GetBucketTagging": ("GET", None, {"tagging": ""}, {}, b""),
            "PutBucketTagging": ("PUT", None, {"tagging": ""}, md5_header(tags), tags),
            "DeleteBucketTagging": ("DELETE", None, {"tagging": ""}, {}, b""),
            "DeleteObjects": ("POST", None, {"delete": ""}, md5_header(delete_xml("key")), delete_xml("key")),
            "GetObject": ("GET", "key", {}, {}, b""),
            "HeadObject": ("HEAD", "key", {}, {}, b""),
            "PutObject": ("PUT", "key", {}, {}, b"replaced"),
            "CopyObject": ("PUT", "copy", {}, copy, b""),
            "DeleteObject": ("DELETE", "key", {}, {}, b""),
            "GetObjectAcl": ("GET", "key", {"acl": ""}, {}, b""),
            "GetObjectAttributes": ("GET", "key", {"attributes": ""}, {"x-amz-object-attributes": "ETag"}, b""),
            "GetObjectTagging": ("GET", "key", {"tagging": ""}, {}, b""),
            "PutObjectTagging": ("PUT", "key", {"tagging": ""}, md5_header(tags), tags),
            "DeleteObjectTagging": ("DELETE", "key", {"tagging": ""}, {}, b""),
            "CreateMultipartUpload": ("POST", "key", {"uploads": ""}, {}, b""),
            "UploadPart": ("PUT", "upload", part, {}, b"part"),
            "UploadPartCopy": ("PUT", "upload", part, copy, b""),
            "ListParts": ("GET", "upload", upload, {}, b""),
            "CompleteMultipartUpload": ("POST", "upload", upload, {}, self.upload.complete_xml()),
            "AbortMultipartUpload": ("DELETE", "upload", upload, {}, b""),
        }

    def routes_not_refused(self, client, code, **signing):
        wrong = {}
        for name, (method, key, query, headers, body) in self.routes().items():
            reply = client.bucket(self.bucket.name).request(method, key, body, query=query, headers=headers, **signing)
            if reply.error != (403, None if method == "HEAD" else code):
                wrong[name] = reply.error
        return wrong


@pytest.fixture
def target(bucket):
    return Target(bucket)


@pytest.mark.parametrize("signing", WAYS_TO_SIGN.values(), ids=WAYS_TO_SIGN)
def test_a_wrong_secret_opens_no_route(server, target, signing):
    impostor = Client(server, Keys(server.root.keys.access, "not-the-secret"))
    before = target.state()
    assert target.routes_not_refused(impostor, "SignatureDoesNotMatch", **signing) == {}
    assert impostor.request("GET", "/", **signing).error == (403, "SignatureDoesNotMatch")
    assert impostor.bucket("impostors").put(**signing).error == (403, "SignatureDoesNotMatch")
    assert target.state() == before


def test_an_anonymous_caller_opens_no_route(server, target):
    before = target.state()
    assert target.routes_not_refused(server.root, "AccessDenied", sign=anonymous) == {}
    assert server.get("/").error == DENIED
    assert server.root.bucket("anonymous").put(sign=anonymous).error == DENIED
    assert target.state() == before


def test_another_user_opens_no_route(target, stranger):
    before = target.state()
    assert target.routes_not_refused(stranger, "AccessDenied") == {}
    assert target.state() == before


def test_root_opens_no_route_to_a_users_bucket(server, stranger):
    assert Target(stranger.new_bucket()).routes_not_refused(server.root, "AccessDenied") == {}


def test_each_user_lists_only_their_own_buckets(server, bucket, stranger):
    theirs = stranger.new_bucket()
    assert stranger.bucket_names() == [theirs.name]
    assert theirs.name not in server.root.bucket_names()


def test_a_bucket_name_cannot_be_taken_over(bucket, stranger):
    assert stranger.bucket(bucket.name).put().error == (409, "BucketAlreadyExists")
    assert bucket.head().status == 200


@pytest.mark.parametrize("key", ["key", "missing"])
@pytest.mark.parametrize("headers", [{}, {"x-amz-copy-source-if-match": etag(b"guess")}], ids=["plain", "conditional"])
def test_a_copy_needs_the_right_to_read_its_source(target, stranger, key, headers):
    theirs, source = stranger.new_bucket(), target.bucket.source(key)
    assert theirs.put_copy("copy", source, headers=headers).error == DENIED
    assert theirs.start_upload("copy").put_part_copy(1, source, headers).error == DENIED
    assert theirs.keys() == []


def test_dots_in_a_copy_source_do_not_lead_to_another_bucket(target, stranger):
    theirs = stranger.new_bucket()
    assert theirs.put_copy("copy", theirs.source(f"../{target.bucket.name}/key")).error == (404, "NoSuchKey")


@pytest.mark.parametrize("key", ["key", "missing"])
@pytest.mark.parametrize("headers", [{"if-none-match": etag(b"private")}, {"if-match": etag(b"guess")}], ids=str)
def test_conditions_tell_a_stranger_nothing(target, stranger, key, headers):
    for method in ("GET", "PUT", "DELETE"):
        reply = stranger.bucket(target.bucket.name).request(method, key, headers=headers)
        assert (reply.error, reply.headers["etag"]) == (DENIED, None)


def test_an_upload_id_is_no_use_in_another_bucket(target, stranger):
    before = target.state()
    theirs, query = stranger.new_bucket(), {"uploadId": target.upload.id}
    assert theirs.get("upload", query=query).error == (404, "NoSuchUpload")
    assert theirs.post("upload", target.upload.complete_xml(), query=query).error == (404, "NoSuchUpload")
    theirs.delete("upload", query=query)
    assert target.state() == before


def test_client_headers_never_become_the_servers_own_metadata(bucket):
    claims = {"x-amz-meta-etag": "x", "x-amz-meta-content-length": "1", "x-cairn-blob": "1", "etag": '"x"'}
    bucket.write("key", b"data", headers=claims)
    reply = bucket.get("key")
    assert (reply.body, reply.headers.get_all("etag")) == (b"data", [etag(b"data")])
    assert "x-cairn-blob" not in reply.headers
    assert sorted(name for name in map(str.lower, reply.headers) if name.startswith("x-amz-meta-")) == [
        "x-amz-meta-content-length",
        "x-amz-meta-etag",
    ]


@pytest.mark.parametrize("line_break", ["\r\n", "\n", "\r"], ids=repr)
def test_a_line_break_in_an_echoed_value_adds_no_header_or_log_line(server, bucket, line_break):
    value = f"a{line_break}x-injected: 1"
    bucket.write("key", b"data")
    names = ["response-content-type", "response-content-disposition", "response-expires", "versionId", "partNumber"]
    replies = [bucket.get("key", query={name: value}) for name in names]
    replies += [bucket.delete("key", query={"versionId": value}), bucket.get(value), server.root.bucket(value).put()]
    for reply in replies:
        assert reply.status < 500
        assert not [item for item in reply.headers.items() if item[0] == "x-injected" or "\r" in item[1]]
    assert not [line for line in server.log().splitlines() if line.startswith("x-injected")]


def test_no_secret_appears_in_a_reply_or_the_log(new_server):
    server = new_server(settings="log: {level: debug}")
    server.environment["UNRELATED_PASSWORD"] = "environment-marker-90c1"
    server.start()
    user = server.add_user("someone")
    target = Target(server.root.new_bucket())
    replies = [
        client.bucket(target.bucket.name).request(method, key, body, query=query, headers=headers)
        for client in (Client(server, Keys(server.root.keys.access, "not-the-secret")), user, server.root)
        for method, key, query, headers, body in target.routes().values()
    ]
    for path in ("/", "/-/", "/-/live", "/-/ready", "/-/metrics", "/-/admin/", "/-/admin/users", "/-/console/"):
        replies += [server.get(path), server.root.request("GET", path)]
    seen = [f"{reply.headers}{reply.body.decode(errors='replace')}" for reply in replies]
    seen += [server.metrics_text(), server.command("user", "list", "--json").stdout]
    server.stop()
    seen += [server.banner(), server.log()]
    secrets = [server.root.keys.secret, user.keys.secret, METRICS_TOKEN, "environment-marker-90c1"]
    assert [(secret, text) for secret in secrets for text in seen if secret in text] == []


def test_a_name_that_is_not_utf_8_is_logged_safely(new_server):
    server = new_server(drives=1, settings="log: {level: debug}").start()
    for broken in (b"\xc3", b"\xe2\x82", b"\xf0", b"\xf0\n\xc3", b"\xff"):
        path = b'/%s/%s"\ninjected%s' % (broken, broken, broken)
        assert server.get(path).error == DENIED
    server.stop()
    assert all(line.startswith("time=") for line in server.log().splitlines())
