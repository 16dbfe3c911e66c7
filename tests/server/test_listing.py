import random
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from urllib.parse import unquote_plus

import pytest

from harness.checksums import etag

# UTF-16 orders the last two the other way round, and signed bytes put the last three first.
LETTERS = [*"aab//-0 +%~", "é", "\uffe6", "😀"]
DELIMITERS = ["", "/", "/", "a", "b/", "é"]


def random_keys(chance, count):
    return sorted({"".join(chance.choices(LETTERS, k=chance.randint(1, 5))) for _ in range(count)})


def model(entries, prefix, delimiter):
    """What a listing of `entries`, (key, id) pairs, must hold: those it names, and the common prefixes."""
    named, prefixes = [], {}
    for entry in sorted(entries, key=lambda entry: entry[0].encode()):
        if not entry[0].startswith(prefix):
            continue
        end = entry[0].find(delimiter, len(prefix)) if delimiter else -1
        if end < 0:
            named.append(entry)
        else:
            prefixes[entry[0][: end + len(delimiter)]] = None
    return named, list(prefixes)


def check_random_listings(chance, paginator, bucket, entries, entries_of):
    for _ in range(25):
        prefix = chance.choice(entries)[0][: chance.choice([0, 0, 1, 1, 2, 5])]
        delimiter, size = chance.choice(DELIMITERS), chance.choice([1, 2, 7, 1000])
        parameters = {"Prefix": prefix} | ({"Delimiter": delimiter} if delimiter else {})
        pages = paginator.paginate(Bucket=bucket.name, PaginationConfig={"PageSize": size}, **parameters)
        named, prefixes = [], []
        for page in islice(pages, len(entries) + 1):
            common = [each["Prefix"] for each in page.get("CommonPrefixes", [])]
            assert len(entries_of(page)) + len(common) <= size
            named += entries_of(page)
            prefixes += common
        assert (named, prefixes) == model(entries, prefix, delimiter), (prefix, delimiter, size)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("operation", ["list_objects", "list_objects_v2"])
def test_object_listings_match_the_model(boto, bucket, operation, seed):
    chance = random.Random(seed)
    if seed % 2 == 0:
        bucket.set_versioning("Enabled")  # so that deletes leave markers to skip
    keys = random_keys(chance, 110)
    for key in keys:
        bucket.write(key, key.encode())
    deleted = chance.sample(keys, 25)
    bucket.post_delete(*deleted).ok()
    entries = [(key, etag(key.encode())) for key in keys if key not in deleted]

    def entries_of(page):
        return [(each["Key"], each["ETag"]) for each in page.get("Contents", [])]

    check_random_listings(chance, boto.get_paginator(operation), bucket, entries, entries_of)


@pytest.mark.parametrize("seed", [1, 2])
def test_version_listings_match_the_model(boto, bucket, seed):
    chance = random.Random(seed)
    bucket.set_versioning("Enabled")
    newest_first = []
    for key in chance.choices(random_keys(chance, 40), k=90):
        reply = bucket.delete(key) if chance.random() < 0.25 else bucket.put(key, b"data")
        newest_first.insert(0, (key, reply.ok().headers["x-amz-version-id"]))
    for key, version in chance.sample(newest_first, 15):
        bucket.delete(key, query={"versionId": version}).ok()
        newest_first.remove((key, version))
    latest = dict(reversed(newest_first))
    entries = [(key, version, latest[key] == version) for key, version in newest_first]
    order, _ = model(entries, "", "")

    def entries_of(page):  # boto3 separates versions from markers, so their order is checked between pages
        found = page.get("Versions", []) + page.get("DeleteMarkers", [])
        return sorted(((each["Key"], each["VersionId"], each["IsLatest"]) for each in found), key=order.index)

    check_random_listings(chance, boto.get_paginator("list_object_versions"), bucket, entries, entries_of)


@pytest.mark.parametrize("seed", [1, 2])
def test_upload_listings_match_the_model(boto, bucket, seed):
    chance = random.Random(seed)
    uploads = [bucket.start_upload(key) for key in chance.choices(random_keys(chance, 40), k=70)]
    for upload in chance.sample(uploads, 10):
        upload.delete().ok()
        uploads.remove(upload)
    oldest_first = [(upload.key, upload.id) for upload in uploads]

    def entries_of(page):
        return [(each["Key"], each["UploadId"]) for each in page.get("Uploads", [])]

    check_random_listings(chance, boto.get_paginator("list_multipart_uploads"), bucket, oldest_first, entries_of)


@pytest.fixture
def spaced(bucket):
    for key in ("a +/1 +", "a +/2 +/x", "a +/3 +", "a +/4 +"):
        bucket.write(key, b"")
    return bucket


@pytest.mark.parametrize(
    ("query", "marker", "expected"),
    [
        ({}, "marker", {"Marker": "a +/0%", "NextMarker": "a +/3 +", "Contents/Key": "a +/1 +"}),
        ({"list-type": 2}, "start-after", {"StartAfter": "a +/0%", "Contents/Key": "a +/1 +"}),
        ({"versions": ""}, "key-marker", {"KeyMarker": "a +/0%", "NextKeyMarker": "a +/3 +", "Version/Key": "a +/1 +"}),
    ],
    ids=["v1", "v2", "versions"],
)
def test_url_encoding_covers_keys_prefixes_and_markers(spaced, query, marker, expected):
    query = query | {"encoding-type": "url", "prefix": "a +/", "delimiter": "/", "max-keys": 3, marker: "a +/0%"}
    expected = expected | {"Prefix": "a +/", "CommonPrefixes/Prefix": "a +/2 +/", "EncodingType": "url"}
    xml = spaced.get(query=query).ok().xml
    if marker == "marker":  # boto3 does not decode the prefix of a version 1 listing
        assert xml.findtext("Prefix") == expected.pop("Prefix")
    assert {path: unquote_plus(xml.findtext(path)) for path in expected} == expected


def test_url_encoding_leaves_tokens_alone(spaced):
    query = {"list-type": 2, "max-keys": 1, "encoding-type": "url"}
    token = spaced.get(query=query).xml.findtext("NextContinuationToken")
    page = spaced.get(query=query | {"continuation-token": token}).ok().xml
    assert page.findtext("ContinuationToken") == token
    assert unquote_plus(page.findtext("Contents/Key")) == "a +/2 +/x"


def test_a_token_outlives_the_key_it_stopped_at(spaced):
    token = spaced.get(query={"list-type": 2, "max-keys": 2}).xml.findtext("NextContinuationToken")
    spaced.delete("a +/2 +/x").ok()
    assert spaced.get(query={"list-type": 2, "continuation-token": token}).texts("Contents/Key") == [
        "a +/3 +",
        "a +/4 +",
    ]


def test_a_listing_starts_after_any_string(spaced):
    assert spaced.get(query={"list-type": 2, "start-after": "a +/3"}).texts("Contents/Key") == ["a +/3 +", "a +/4 +"]
    assert spaced.get(query={"marker": "a +/3 +"}).texts("Contents/Key") == ["a +/4 +"]


def test_a_page_that_ends_on_the_last_key_is_not_truncated(spaced):
    page = spaced.get(query={"list-type": 2, "max-keys": 4}).xml
    assert (page.findtext("KeyCount"), page.findtext("IsTruncated")) == ("4", "false")


def test_a_page_holds_at_most_1000_keys(bucket):
    keys = [f"{number:04}" for number in range(1005)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: bucket.write(key, b""), keys))
    assert bucket.get(query={"list-type": 2, "max-keys": 5000}).texts("Contents/Key") == keys[:1000]
    assert bucket.keys() == keys


@pytest.mark.parametrize("query", [{"max-keys": "many"}, {"max-keys": -1}, {"encoding-type": "hex"}], ids=str)
def test_a_bad_listing_parameter_is_refused(bucket, query):
    assert bucket.get(query=query).error == (400, "InvalidArgument")
