import pytest

from harness.s3 import element


def test_a_bucket_is_listed_until_it_is_deleted(server, bucket):
    assert bucket.name in server.root.bucket_names()
    assert bucket.head().status == 200
    assert bucket.delete().status == 204
    assert bucket.name not in server.root.bucket_names()
    assert bucket.head().status == 404


def test_buckets_are_listed_in_order(server):
    for _ in range(4):
        server.root.new_bucket()
    names = server.root.bucket_names()
    assert names == sorted(names)


def test_creating_your_bucket_again_keeps_its_contents(bucket):
    bucket.write("key", b"kept")
    assert bucket.put().status == 200
    assert bucket.read("key") == b"kept"


@pytest.mark.parametrize("name", ["ab", "a" * 64, "Upper", "under_score", "-dash", "dash-", "a..b", "127.0.0.1"])
def test_a_bad_bucket_name_is_refused(server, name):
    assert server.root.bucket(name).put().error == (400, "InvalidBucketName")


def test_a_bucket_with_an_object_cannot_be_deleted(bucket):
    bucket.write("key", b"kept")
    assert bucket.delete().error == (409, "BucketNotEmpty")
    assert bucket.read("key") == b"kept"


@pytest.mark.parametrize(
    ("method", "key"), [("GET", None), ("DELETE", None), ("GET", "k"), ("PUT", "k"), ("DELETE", "k")]
)
def test_a_missing_bucket_is_named_in_the_error(server, method, key):
    assert server.root.bucket("never-made").request(method, key).error == (404, "NoSuchBucket")


def test_a_new_bucket_inherits_nothing_from_a_deleted_one_of_the_same_name(bucket):
    bucket.set_versioning("Enabled")
    upload = bucket.start_upload("key")
    upload.put_part(1, b"old").ok()
    bucket.delete().ok()
    bucket.put().ok()
    assert bucket.get(query={"versioning": ""}).texts("Status") == []
    assert bucket.get(query={"uploads": ""}).texts("Upload") == []
    assert upload.post_complete().error == (404, "NoSuchUpload")


def test_a_bucket_reports_the_configured_region(new_server):
    bucket = new_server(settings="region: eu-west-3").start().root.bucket("regional")
    body = element("CreateBucketConfiguration", LocationConstraint="eu-west-3").encode()
    bucket.put(None, body, region="eu-west-3").ok()
    assert bucket.get(query={"location": ""}, region="eu-west-3").ok().xml.text == "eu-west-3"
    assert bucket.head(region="eu-west-3").headers["x-amz-bucket-region"] == "eu-west-3"


@pytest.mark.parametrize(
    ("subresource", "code"),
    [
        ("cors", "NoSuchCORSConfiguration"),
        ("encryption", "ServerSideEncryptionConfigurationNotFoundError"),
        ("lifecycle", "NoSuchLifecycleConfiguration"),
        ("object-lock", "ObjectLockConfigurationNotFoundError"),
        ("ownershipControls", "OwnershipControlsNotFoundError"),
        ("policy", "NoSuchBucketPolicy"),
        ("publicAccessBlock", "NoSuchPublicAccessBlockConfiguration"),
        ("replication", "ReplicationConfigurationNotFoundError"),
        ("tagging", "NoSuchTagSet"),
        ("website", "NoSuchWebsiteConfiguration"),
    ],
)
def test_a_configuration_that_was_never_set_is_not_found(bucket, subresource, code):
    assert bucket.get(query={subresource: ""}).error == (404, code)


@pytest.mark.parametrize(
    ("subresource", "root", "texts"),
    [
        ("accelerate", "AccelerateConfiguration", []),
        ("location", "LocationConstraint", []),
        ("logging", "BucketLoggingStatus", []),
        ("notification", "NotificationConfiguration", []),
        ("requestPayment", "RequestPaymentConfiguration", ["BucketOwner"]),
        ("versioning", "VersioningConfiguration", []),
    ],
)
def test_a_configuration_with_a_default_shows_it(bucket, subresource, root, texts):
    xml = bucket.get(query={subresource: ""}).ok().xml
    assert (xml.tag, "".join(xml.itertext()).split()) == (root, texts)


def test_the_acl_gives_the_owner_full_control(boto, bucket):
    acl = boto.get_bucket_acl(Bucket=bucket.name)
    owner = boto.list_buckets()["Owner"]["ID"]
    assert acl["Owner"]["ID"] == owner
    assert [(grant["Grantee"]["ID"], grant["Permission"]) for grant in acl["Grants"]] == [(owner, "FULL_CONTROL")]
