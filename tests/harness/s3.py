"""A small S3 client. Methods named after HTTP's return the reply as it came; the others insist on success."""

import uuid
from functools import partialmethod
from urllib.parse import quote, unquote_plus
from xml.sax.saxutils import escape

from harness.checksums import checksum, checksum_header, md5_header
from harness.connection import Request
from harness.signing import sign_v4


def element(name, *children, **fields):
    """XML text: `children` as they are, then one escaped element for each field that is not None."""
    leaves = [f"<{tag}>{escape(str(text))}</{tag}>" for tag, text in fields.items() if text is not None]
    return f"<{name}>{''.join([*children, *leaves])}</{name}>"


def tagging_xml(pairs):
    tags = [element("Tag", Key=key, Value=value) for key, value in pairs]
    return element("Tagging", element("TagSet", *tags)).encode()


def delete_xml(*objects, quiet=None):
    """Each object is a key, or a dictionary of fields."""
    entries = [element("Object", **(each if isinstance(each, dict) else {"Key": each})) for each in objects]
    return element("Delete", *entries, Quiet=quiet).encode()


def versioning_xml(status):
    return element("VersioningConfiguration", Status=status).encode()


class Client:
    """One user's view of a server. Each request takes a new connection, so a client outlives restarts."""

    def __init__(self, server, keys):
        self.server = server
        self.keys = keys

    def prepare(self, method, path, body=b"", *, query=None, headers=None, sign=sign_v4, **signing):
        headers = {"host": f"127.0.0.1:{self.server.port}"} | (headers or {})
        request = Request(method, quote(path), {name: str(value) for name, value in (query or {}).items()}, headers)
        request.body = body
        sign(request, self.keys, **signing)
        if request.body or method in ("PUT", "POST"):
            request.headers.setdefault("content-length", len(request.body))
        return request

    def request(self, *arguments, **options):
        return self.server.send(self.prepare(*arguments, **options))

    def bucket(self, name):
        return Bucket(self, name)

    def new_bucket(self):
        bucket = self.bucket(f"test-{uuid.uuid4().hex[:12]}")
        bucket.put().ok()
        return bucket

    def bucket_names(self):
        return self.request("GET", "/").ok().texts("Buckets/Bucket/Name")


class Bucket:
    def __init__(self, client, name):
        self.client = client
        self.server = client.server
        self.name = name

    def prepare(self, method, key=None, body=b"", **options):
        """Without a key, the request is for the bucket itself."""
        path = f"/{self.name}" if key is None else f"/{self.name}/{key}"
        return self.client.prepare(method, path, body, **options)

    def request(self, *arguments, **options):
        return self.server.send(self.prepare(*arguments, **options))

    get = partialmethod(request, "GET")
    head = partialmethod(request, "HEAD")
    put = partialmethod(request, "PUT")
    post = partialmethod(request, "POST")
    delete = partialmethod(request, "DELETE")

    def put_copy(self, key, source, *, headers=None, **options):
        """`source` is what `source()` gives, on this bucket or another."""
        return self.put(key, headers={"x-amz-copy-source": source} | (headers or {}), **options)

    def put_subresource(self, key, name, body, query=None):
        return self.put(key, body, query={name: ""} | (query or {}), headers=md5_header(body))

    def post_delete(self, *objects, quiet=None):
        body = delete_xml(*objects, quiet=quiet)
        return self.post(None, body, query={"delete": ""}, headers=md5_header(body))

    def source(self, key, version=None):
        return quote(f"/{self.name}/{key}") + (f"?versionId={version}" if version else "")

    def read(self, key, **options):
        return self.get(key, **options).ok().body

    def write(self, key, body, **options):
        """Returns the version id, if there is one."""
        return self.put(key, body, **options).ok().headers["x-amz-version-id"]

    def write_parts(self, key, parts, **options):
        upload = self.start_upload(key, **options)
        upload.write_parts(parts)
        return upload.post_complete().ok()

    def start_upload(self, key, algorithm=None, headers=None):
        headers = (headers or {}) | ({"x-amz-checksum-algorithm": algorithm} if algorithm else {})
        reply = self.post(key, query={"uploads": ""}, headers=headers).ok()
        return Upload(self, key, reply.xml.findtext("UploadId"), algorithm)

    def set_versioning(self, status):
        self.put_subresource(None, "versioning", versioning_xml(status)).ok()

    def tags(self, key=None, query=None):
        reply = self.get(key, query={"tagging": ""} | (query or {})).ok()
        return dict(zip(reply.texts("TagSet/Tag/Key"), reply.texts("TagSet/Tag/Value"), strict=True))

    def keys(self):
        keys, query = [], {"list-type": 2, "encoding-type": "url"}
        while True:
            page = self.get(query=query).ok()
            keys += map(unquote_plus, page.texts("Contents/Key"))
            if page.xml.findtext("IsTruncated") != "true":
                return keys
            query["continuation-token"] = page.xml.findtext("NextContinuationToken")

    def contents(self):
        return {key: self.read(key) for key in self.keys()}

    def state(self):
        """What a refused request must leave as it was."""
        state = [self.get(query={name: ""}).ok().body for name in ("versions", "uploads", "versioning", "acl")]
        return [*state, self.contents(), [self.tags(key) for key in self.keys()]]


class Upload:
    def __init__(self, bucket, key, upload_id, algorithm=None):
        self.bucket = bucket
        self.key = key
        self.id = upload_id
        self.algorithm = algorithm
        self.parts = {}  # by number: the fields that CompleteMultipartUpload takes

    def query(self, number):
        return {"uploadId": self.id, "partNumber": number}

    def put_part(self, number, body, headers=None, **options):
        headers = (checksum_header(self.algorithm, body) if self.algorithm else {}) | (headers or {})
        reply = self.bucket.put(self.key, body, query=self.query(number), headers=headers, **options)
        if reply.status == 200:
            self.parts[number] = {"PartNumber": number, "ETag": reply.headers["etag"]}
            if self.algorithm:
                self.parts[number][f"Checksum{self.algorithm}"] = checksum(self.algorithm, body)
        return reply

    def put_part_copy(self, number, source, headers=None):
        reply = self.bucket.put_copy(self.key, source, query=self.query(number), headers=headers)
        if reply.status == 200:
            self.parts[number] = {"PartNumber": number, "ETag": reply.xml.findtext("ETag")}
        return reply

    def write_parts(self, parts):
        for number, part in enumerate(parts, 1):
            self.put_part(number, part).ok()

    def complete_xml(self, numbers=None):
        numbers = sorted(self.parts) if numbers is None else numbers
        return element("CompleteMultipartUpload", *(element("Part", **self.parts[n]) for n in numbers)).encode()

    def post_complete(self, numbers=None, headers=None):
        return self.bucket.post(self.key, self.complete_xml(numbers), query={"uploadId": self.id}, headers=headers)

    def get_parts(self, query=None):
        return self.bucket.get(self.key, query={"uploadId": self.id} | (query or {}))

    def delete(self):
        return self.bucket.delete(self.key, query={"uploadId": self.id})
