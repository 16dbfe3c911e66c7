"""A subresource or header that changes a request's meaning is honoured or refused, never ignored."""

import pytest

from harness.checksums import md5_header
from harness.s3 import element

NOT_IMPLEMENTED = (501, "NotImplemented")
OBJECT_HEADERS = [
    {"x-amz-server-side-encryption": "AES256"},
    {"x-amz-server-side-encryption": "aws:kms", "x-amz-server-side-encryption-aws-kms-key-id": "key"},
    {"x-amz-server-side-encryption-customer-algorithm": "AES256"},
    {"x-amz-object-lock-mode": "COMPLIANCE", "x-amz-object-lock-retain-until-date": "2099-01-01T00:00:00Z"},
    {"x-amz-object-lock-legal-hold": "ON"},
    {"x-amz-acl": "public-read"},
    {"x-amz-grant-read": 'id="someone"'},
    {"x-amz-storage-class": "STANDARD_IA"},
    {"x-amz-storage-class": "GLACIER"},
]


@pytest.fixture
def untouched(bucket):
    """A bucket that the test must leave as it found it."""
    bucket.write("key", b"kept")
    bucket.write("source", b"source")
    before = bucket.state()
    yield bucket
    assert bucket.state() == before


@pytest.mark.parametrize(
    "subresource",
    [
        *("accelerate", "cors", "encryption", "lifecycle", "logging", "notification", "object-lock"),
        *("ownershipControls", "policy", "publicAccessBlock", "replication", "requestPayment", "website"),
    ],
)
def test_a_bucket_configuration_cannot_be_set(untouched, subresource):
    assert untouched.put_subresource(None, subresource, b"<Configuration/>").error == NOT_IMPLEMENTED


@pytest.mark.parametrize("subresource", ["cors", "encryption", "lifecycle", "policy", "replication", "website"])
def test_deleting_a_configuration_never_deletes_the_bucket(bucket, subresource):
    assert bucket.delete(query={subresource: ""}).status in (204, 501)
    assert bucket.head().status == 200


@pytest.mark.parametrize("key", [None, "key"], ids=["bucket", "object"])
def test_an_acl_cannot_grant_anything(untouched, key):
    for headers in ({"x-amz-acl": "public-read"}, {"x-amz-grant-read": 'id="someone"'}):
        assert untouched.put(key, query={"acl": ""}, headers=headers).error == NOT_IMPLEMENTED
    grant = element("Grant", element("Grantee", ID="someone"), Permission="READ")
    policy = element("AccessControlPolicy", element("AccessControlList", grant)).encode()
    assert untouched.put_subresource(key, "acl", policy).error == NOT_IMPLEMENTED


@pytest.mark.parametrize("key", [None, "key"], ids=["bucket", "object"])
def test_the_private_acl_can_be_set(untouched, key):
    assert untouched.put(key, query={"acl": ""}, headers={"x-amz-acl": "private"}).status == 200


@pytest.mark.parametrize("headers", OBJECT_HEADERS, ids=lambda headers: "=".join(next(iter(headers.items()))))
def test_a_write_that_asks_for_an_unbuilt_feature_is_refused(untouched, headers):
    assert untouched.put("key", b"new", headers=headers).error == NOT_IMPLEMENTED
    assert untouched.put_copy("key", untouched.source("source"), headers=headers).error == NOT_IMPLEMENTED
    assert untouched.post("key", query={"uploads": ""}, headers=headers).error == NOT_IMPLEMENTED


@pytest.mark.parametrize(
    "headers",
    [{"x-amz-acl": "private"}, {"x-amz-acl": "bucket-owner-full-control"}, {"x-amz-storage-class": "STANDARD"}],
    ids=str,
)
def test_a_write_may_ask_for_what_it_would_get_anyway(bucket, headers):
    bucket.write("key", b"data", headers=headers)
    assert bucket.read("key") == b"data"


@pytest.mark.parametrize(
    "headers", [{"x-amz-acl": "public-read"}, {"x-amz-bucket-object-lock-enabled": "true"}], ids=str
)
def test_a_bucket_that_asks_for_an_unbuilt_feature_is_not_made(server, headers):
    bucket = server.root.bucket("unbuilt-feature")
    assert bucket.put(headers=headers).error == NOT_IMPLEMENTED
    assert bucket.head().status == 404


def test_a_rename_does_not_empty_its_target(untouched):
    headers = {"x-amz-rename-source": untouched.source("source")}
    assert untouched.put("key", query={"renameObject": ""}, headers=headers).error == NOT_IMPLEMENTED


def test_an_append_does_not_replace_the_object(untouched):
    assert untouched.put("key", b"more", headers={"x-amz-write-offset-bytes": 4}).error == NOT_IMPLEMENTED


@pytest.mark.parametrize(
    ("method", "query"),
    [
        ("PUT", {"retention": ""}),
        ("PUT", {"legal-hold": ""}),
        ("POST", {"restore": ""}),
        ("POST", {"select": "", "select-type": 2}),
    ],
    ids=str,
)
def test_an_unbuilt_object_operation_is_refused(untouched, method, query):
    reply = untouched.request(method, "key", b"<Request/>", query=query, headers=md5_header(b"<Request/>"))
    assert reply.error == NOT_IMPLEMENTED


def test_a_form_upload_is_refused(untouched):
    fields = [b'name="key"\r\n\r\nkey', b'name="file"; filename="f"\r\n\r\nnew']
    form = b"".join(b"--edge\r\nContent-Disposition: form-data; %s\r\n" % field for field in fields) + b"--edge--\r\n"
    assert (
        untouched.post(None, form, headers={"content-type": "multipart/form-data; boundary=edge"}).error
        == NOT_IMPLEMENTED
    )


def test_the_operation_name_that_some_sdks_add_is_ignored(bucket):
    bucket.write("key", b"data", query={"x-id": "PutObject"})
    assert bucket.read("key", query={"x-id": "GetObject"}) == b"data"
