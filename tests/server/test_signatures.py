import urllib.request

import pytest

from harness.s3 import Client
from harness.signing import SIGNERS, Keys, presign_v2, presign_v4, sign_v2, sign_v4

HOUR = 3600


@pytest.mark.parametrize("sign", SIGNERS)
def test_a_bucket_may_be_named_in_the_host(server, bucket, sign):
    host = {"host": f"{bucket.name}.localhost:{server.port}"}
    server.root.request("PUT", "/some/key", b"data", headers=host, sign=sign).ok()
    assert server.root.request("GET", "/", headers=host, sign=sign).ok().texts("Contents/Key") == ["some/key"]
    assert bucket.read("some/key") == b"data"


def test_the_domain_itself_is_path_style(server, bucket):
    bucket.write("key", b"data")
    assert bucket.read("key", headers={"host": f"localhost:{server.port}"}) == b"data"


def test_the_servers_own_paths_are_keys_in_a_virtual_hosted_bucket(server, bucket):
    bucket.write("-/live", b"mine")
    host = {"host": f"{bucket.name}.localhost:{server.port}"}
    assert server.root.request("GET", "/-/live", headers=host).body == b"mine"


def test_urls_that_boto3_presigns_by_default_work(boto, bucket):
    parameters = {"Bucket": bucket.name, "Key": "a b+c/é"}
    url = boto.generate_presigned_url("put_object", parameters | {"ContentType": "a/b"})
    urllib.request.urlopen(urllib.request.Request(url, b"data", {"Content-Type": "a/b"}, method="PUT")).close()
    url = boto.generate_presigned_url("get_object", parameters | {"ResponseContentType": "text/x y"})
    with urllib.request.urlopen(url) as reply:
        assert (reply.read(), reply.headers["content-type"]) == (b"data", "text/x y")


@pytest.mark.parametrize("sign", SIGNERS)
def test_an_unknown_access_key_is_refused(server, sign):
    nobody = Client(server, Keys("NOSUCHACCESSKEY", server.root.keys.secret))
    assert nobody.request("GET", "/", sign=sign).error == (403, "InvalidAccessKeyId")


@pytest.mark.parametrize("sign", [sign_v4, sign_v2])
@pytest.mark.parametrize("age_seconds", [HOUR, -HOUR])
def test_a_request_from_another_time_is_refused(bucket, sign, age_seconds):
    assert bucket.get(sign=sign, age_seconds=age_seconds).error == (403, "RequestTimeTooSkewed")


@pytest.mark.parametrize("sign", [presign_v4, presign_v2])
def test_a_presigned_url_works_until_it_expires(bucket, sign):
    bucket.write("key", b"data")
    assert bucket.read("key", sign=sign, age_seconds=HOUR, expires_seconds=2 * HOUR) == b"data"
    assert bucket.get("key", sign=sign, age_seconds=2 * HOUR, expires_seconds=HOUR).error == (403, "AccessDenied")


def test_a_presigned_url_lasts_at_most_a_week(bucket):
    reply = bucket.get(sign=presign_v4, expires_seconds=7 * 24 * HOUR + 1)
    assert reply.error == (400, "AuthorizationQueryParametersError")


@pytest.mark.parametrize("sign", SIGNERS)
@pytest.mark.parametrize(
    "change",
    [
        lambda request: setattr(request, "method", "DELETE"),
        lambda request: setattr(request, "path", request.path + "2"),
        lambda request: request.query.update(tagging=""),
        lambda request: request.headers.update({"x-amz-meta-a": "2"}),
    ],
    ids=["method", "path", "query", "header"],
)
def test_the_signature_covers_the_request(server, bucket, sign, change):
    request = bucket.prepare("GET", "key", headers={"x-amz-meta-a": "1"}, sign=sign)
    change(request)
    assert server.send(request).error == (403, "SignatureDoesNotMatch")


@pytest.mark.parametrize("sign", SIGNERS)
@pytest.mark.parametrize("name", ["x-amz-copy-source", "x-amz-meta-added", "x-amz-tagging"])
def test_an_unsigned_amz_header_is_refused(server, bucket, sign, name):
    bucket.write("private", b"data")
    request = bucket.prepare("PUT", "key", sign=sign)
    request.headers[name] = bucket.source("private")
    assert server.send(request).status == 403
    assert bucket.keys() == ["private"]


def test_a_forwarded_host_is_not_trusted(server, bucket):
    request = bucket.prepare("GET", headers={"host": "localhost:1"})
    request.headers |= {"host": f"127.0.0.1:{server.port}", "x-forwarded-host": "localhost:1"}
    assert server.send(request).error == (403, "SignatureDoesNotMatch")


@pytest.mark.parametrize(
    "authorization", ["AWS4-HMAC-SHA256", "AWS4-HMAC-SHA256 Credential=,SignedHeaders=,Signature=", "AWS x", "Bearer x"]
)
def test_a_malformed_authorization_is_refused(server, bucket, authorization):
    request = bucket.prepare("GET")
    request.headers["authorization"] = authorization
    assert server.send(request).status in (400, 403)


@pytest.mark.parametrize("kept", [0, 8])
def test_part_of_a_signature_is_not_enough(server, bucket, kept):
    request = bucket.prepare("GET")
    request.headers["authorization"] = request.headers["authorization"][: kept - 64]
    assert server.send(request).status in (400, 403)


@pytest.mark.parametrize("sign", SIGNERS)
def test_a_signed_header_cannot_be_extended_by_a_second_line(server, bucket, sign):
    request = bucket.prepare("PUT", "key", b"<script/>", headers={"content-type": "image/png"}, sign=sign)
    request.headers["Content-Type"] = "text/html"
    assert server.send(request).error == (403, "SignatureDoesNotMatch")
    assert bucket.keys() == []


def test_a_signed_header_cannot_be_hidden_in_the_value_before_it(server, bucket):
    request = bucket.prepare("PUT", "key", headers={"x-amz-meta-a": "1", "x-amz-tagging": "b=2"}, sign=presign_v2)
    del request.headers["x-amz-meta-a"], request.headers["x-amz-tagging"]
    request.query["x-amz-meta-a"] = "1\nx-amz-tagging:b=2"
    assert server.send(request).error == (400, "InvalidArgument")
    assert bucket.keys() == []


@pytest.mark.parametrize("sign", SIGNERS)
def test_an_amz_parameter_that_is_not_signed_is_refused(server, bucket, sign):
    request = bucket.prepare("PUT", "key", sign=sign)
    request.query["x-amz-tagging"] = "a=1"
    assert server.send(request).error == (403, "SignatureDoesNotMatch")


@pytest.mark.parametrize("sign", [sign_v2, presign_v2])
def test_users_cannot_be_managed_with_a_signature_that_leaves_their_name_out(server, sign):
    reply = server.root.request("POST", "/-/admin/users", query={"name": "unsigned-name"}, sign=sign)
    assert reply.error == (400, "InvalidRequest")
    assert "unsigned-name" not in server.command("user", "list").stdout
