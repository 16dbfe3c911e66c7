"""AWS signatures. Each signer takes a request and keys, and changes the request in place."""

import base64
import hashlib
import hmac
import time
from dataclasses import dataclass
from email.utils import formatdate

from harness.checksums import checksum, header_name
from harness.connection import encode
from harness.data import KIB

# The five payload modes, as x-amz-content-sha256 names them. The first sends the body's hash instead.
HASHED = "HASHED"
UNSIGNED = "UNSIGNED-PAYLOAD"
SIGNED_CHUNKS = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"
SIGNED_TRAILER = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER"
UNSIGNED_TRAILER = "STREAMING-UNSIGNED-PAYLOAD-TRAILER"
TRAILER_MODES = [SIGNED_TRAILER, UNSIGNED_TRAILER]
CHUNKED_MODES = [SIGNED_CHUNKS, *TRAILER_MODES]
MODES = [HASHED, UNSIGNED, *CHUNKED_MODES]

V2_SUBRESOURCES = {
    *("acl", "cors", "delete", "lifecycle", "location", "partNumber", "policy", "tagging"),
    *("uploadId", "uploads", "versionId", "versioning", "versions"),
}


@dataclass(frozen=True)
class Keys:
    access: str
    secret: str


def _sha256(data):
    return hashlib.sha256(data).hexdigest()


class _SignatureChain:
    """SigV4 signatures for one request: its own, then each chunk's, which covers the one before."""

    def __init__(self, keys, region, age_seconds):
        self.time = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(time.time() - age_seconds))
        self.scope = f"{self.time[:8]}/{region}/s3/aws4_request"
        self.key = f"AWS4{keys.secret}".encode()
        for word in self.scope.split("/"):
            self.key = hmac.digest(self.key, word.encode(), "sha256")
        self.last = None

    def _sign(self, suffix, *lines):
        text = "\n".join([f"AWS4-HMAC-SHA256{suffix}", self.time, self.scope, *lines])
        self.last = hmac.digest(self.key, text.encode(), "sha256").hex()
        return self.last

    def of_request(self, request, names, payload_hash):
        query = sorted((encode(name), encode(value)) for name, value in request.query.items())
        headers = "".join(f"{name}:{' '.join(str(request.headers[name]).split())}\n" for name in names)
        lines = [request.method, request.path, "&".join(map("=".join, query)), headers, ";".join(names), payload_hash]
        return self._sign("", _sha256("\n".join(lines).encode()))

    def of_chunk(self, chunk):
        return self._sign("-PAYLOAD", self.last, _sha256(b""), _sha256(chunk))

    def of_trailer(self, line):
        return self._sign("-TRAILER", self.last, _sha256(f"{line}\n".encode()))


def _aws_chunked(data, chunk_size, trailer, chain):
    """Frames `data`, with signatures if there is a `chain`."""
    pieces = []
    for chunk in [*(data[start : start + chunk_size] for start in range(0, len(data), chunk_size)), b""]:
        signature = f";chunk-signature={chain.of_chunk(chunk)}" if chain else ""
        pieces += [f"{len(chunk):x}{signature}\r\n".encode(), chunk, b"\r\n" if chunk else b""]
    if trailer:
        pieces.append(f"{trailer}\r\n".encode())
        if chain:
            pieces.append(f"x-amz-trailer-signature:{chain.of_trailer(trailer)}\r\n".encode())
    return b"".join([*pieces, b"\r\n"])


def _signed_names(request):
    return sorted(set(request.headers) - {"content-length", "expect"})


def sign_v4(
    request,
    keys,
    *,
    mode=HASHED,
    chunk_size=64 * KIB,
    algorithm="CRC32",
    trailer=None,
    region="us-east-1",
    age_seconds=0,
):
    """Signs in the Authorization header. The trailer line defaults to the body's checksum by `algorithm`."""
    chain = _SignatureChain(keys, region, age_seconds)
    headers = request.headers
    headers["x-amz-date"] = chain.time
    headers.setdefault("x-amz-content-sha256", _sha256(request.body) if mode == HASHED else mode)
    if mode in CHUNKED_MODES:
        headers.setdefault("content-encoding", "aws-chunked")
        headers.setdefault("x-amz-decoded-content-length", len(request.body))
    if mode in TRAILER_MODES:
        headers["x-amz-trailer"] = header_name(algorithm)
        if trailer is None:
            trailer = f"{header_name(algorithm)}:{checksum(algorithm, request.body)}"
    names = _signed_names(request)
    signature = chain.of_request(request, names, headers["x-amz-content-sha256"])
    headers["authorization"] = (
        f"AWS4-HMAC-SHA256 Credential={keys.access}/{chain.scope}, "
        f"SignedHeaders={';'.join(names)}, Signature={signature}"
    )
    if mode in CHUNKED_MODES:
        request.body = _aws_chunked(request.body, chunk_size, trailer, None if mode == UNSIGNED_TRAILER else chain)


def presign_v4(request, keys, *, expires_seconds=600, age_seconds=0):
    chain = _SignatureChain(keys, "us-east-1", age_seconds)
    names = _signed_names(request)
    request.query |= {
        "X-Amz-Algorithm": "AWS4-HMAC-SHA256",
        "X-Amz-Credential": f"{keys.access}/{chain.scope}",
        "X-Amz-Date": chain.time,
        "X-Amz-Expires": str(expires_seconds),
        "X-Amz-SignedHeaders": ";".join(names),
    }
    request.query["X-Amz-Signature"] = chain.of_request(request, names, UNSIGNED)


def _signature_v2(request, keys, date):
    headers = request.headers
    bucket, virtual, _ = headers["host"].rpartition(".localhost")
    resource = (f"/{bucket}" if virtual else "") + request.path
    query = sorted(item for item in request.query.items() if item[0] in V2_SUBRESOURCES)
    if query:
        resource += "?" + "&".join(f"{name}={value}" if value else name for name, value in query)
    lines = [request.method, headers.get("content-md5", ""), headers.get("content-type", ""), date]
    lines += [f"{name}:{headers[name]}" for name in sorted(headers) if name.startswith("x-amz-")]
    return base64.b64encode(hmac.digest(keys.secret.encode(), "\n".join([*lines, resource]).encode(), "sha1")).decode()


def sign_v2(request, keys, *, age_seconds=0):
    date = request.headers["date"] = formatdate(time.time() - age_seconds, usegmt=True)
    request.headers["authorization"] = f"AWS {keys.access}:{_signature_v2(request, keys, date)}"


def presign_v2(request, keys, *, expires_seconds=600, age_seconds=0):
    expires = str(int(time.time()) - age_seconds + expires_seconds)
    signature = _signature_v2(request, keys, expires)
    request.query |= {"AWSAccessKeyId": keys.access, "Expires": expires, "Signature": signature}


def anonymous(request, keys):
    """Leaves the request unsigned."""


SIGNERS = [sign_v4, presign_v4, sign_v2, presign_v2]
