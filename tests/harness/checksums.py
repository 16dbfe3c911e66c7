"""Reference versions of S3's checksums and ETags."""

import base64
import functools
import hashlib
import zlib


def _reflected_crc(polynomial, width_bytes):
    ones = (1 << 8 * width_bytes) - 1
    table = list(range(256))
    for _ in range(8):
        table = [(value >> 1) ^ (polynomial if value & 1 else 0) for value in table]

    @functools.lru_cache(maxsize=8)  # a megabyte takes a tenth of a second
    def crc(data):
        value = ones
        for byte in data:
            value = table[(value ^ byte) & 0xFF] ^ (value >> 8)
        return (value ^ ones).to_bytes(width_bytes, "big")

    return crc


DIGESTS = {
    "CRC32": lambda data: zlib.crc32(data).to_bytes(4, "big"),
    "CRC32C": _reflected_crc(0x82F63B78, 4),
    "CRC64NVME": _reflected_crc(0x9A6C9329AC4BC9B5, 8),
    "SHA1": lambda data: hashlib.sha1(data).digest(),
    "SHA256": lambda data: hashlib.sha256(data).digest(),
}
ALGORITHMS = list(DIGESTS)

# The published check values.
assert DIGESTS["CRC32C"](b"123456789").hex() == "e3069283"
assert DIGESTS["CRC64NVME"](b"123456789").hex() == "ae8b14860a799888"


def checksum(algorithm, data):
    return base64.b64encode(DIGESTS[algorithm](data)).decode()


def composite_checksum(algorithm, parts):
    return checksum(algorithm, b"".join(map(DIGESTS[algorithm], parts))) + f"-{len(parts)}"


def header_name(algorithm):
    return f"x-amz-checksum-{algorithm.lower()}"


def checksum_header(algorithm, data):
    return {header_name(algorithm): checksum(algorithm, data)}


def md5_header(data):
    return {"content-md5": base64.b64encode(hashlib.md5(data).digest()).decode()}


def etag(data):
    return f'"{hashlib.md5(data).hexdigest()}"'


def multipart_etag(parts):
    digests = b"".join(hashlib.md5(part).digest() for part in parts)
    return f'"{hashlib.md5(digests).hexdigest()}-{len(parts)}"'
