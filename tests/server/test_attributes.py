"""GetObjectAttributes."""

from harness.checksums import checksum, checksum_header, etag
from harness.data import MIN_PART, content

PARTS = [content(MIN_PART), content(MIN_PART + 1), content(9)]


def attributes(boto, bucket, names, **parameters):
    found = boto.get_object_attributes(Bucket=bucket.name, Key="key", ObjectAttributes=names.split(), **parameters)
    return {name: value for name, value in found.items() if name not in ("ResponseMetadata", "LastModified")}


def test_a_plain_object_has_no_parts(boto, bucket):
    bucket.write("key", b"data", headers=checksum_header("SHA256", b"data"))
    found = attributes(boto, bucket, "ETag Checksum ObjectParts StorageClass ObjectSize")
    assert found.pop("Checksum")["ChecksumSHA256"] == checksum("SHA256", b"data")
    assert found == {"ETag": etag(b"data").strip('"'), "StorageClass": "STANDARD", "ObjectSize": 4}


def test_only_the_named_attributes_are_sent(boto, bucket):
    bucket.write("key", b"data")
    assert attributes(boto, bucket, "ObjectSize") == {"ObjectSize": 4}


def test_parts_with_checksums_are_listed_in_pages(boto, bucket):
    bucket.write_parts("key", PARTS, algorithm="SHA256")
    first = attributes(boto, bucket, "ObjectParts", MaxParts=2)["ObjectParts"]
    rest = attributes(boto, bucket, "ObjectParts", PartNumberMarker=first["NextPartNumberMarker"])["ObjectParts"]
    assert (first["TotalPartsCount"], first["IsTruncated"], rest["IsTruncated"]) == (3, True, False)
    assert first["Parts"] + rest["Parts"] == [
        {"PartNumber": number, "Size": len(part), "ChecksumSHA256": checksum("SHA256", part)}
        for number, part in enumerate(PARTS, 1)
    ]


def test_parts_without_checksums_are_counted(boto, bucket):
    bucket.write_parts("key", PARTS[1:])
    assert attributes(boto, bucket, "ObjectParts")["ObjectParts"]["TotalPartsCount"] == 2


def test_an_old_version_has_its_own_attributes(boto, bucket):
    bucket.set_versioning("Enabled")
    old = bucket.write("key", b"old")
    bucket.write("key", b"longer")
    assert attributes(boto, bucket, "ObjectSize", VersionId=old) == {"ObjectSize": 3, "VersionId": old}


def test_a_missing_key_has_no_attributes(bucket):
    reply = bucket.get("key", query={"attributes": ""}, headers={"x-amz-object-attributes": "ETag"})
    assert reply.error == (404, "NoSuchKey")
