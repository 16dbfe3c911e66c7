import json
import sys
from pathlib import Path

import pytest

from harness.checksums import header_name
from harness.clients import need_package, read_tree, run
from harness.signing import HASHED, UNSIGNED_TRAILER

PROGRAM = Path(__file__).with_name("programs") / "boto3_round_trip.py"


@pytest.fixture
def round_trip(server, bucket, folder, source, tree):
    """Runs the program, checks the bytes at both ends, and returns its report."""
    need_package("boto3", (1, 36))  # the first to send checksums by default

    def round_trip(engine, algorithm, *, with_crt):
        if with_crt:
            need_package("awscrt")
        command = [sys.executable, PROGRAM, engine, bucket.name, source, folder / "back", *filter(None, [algorithm])]
        report = json.loads(run(command, server.client_environment() | {"BOTO_DISABLE_CRT": str(not with_crt)}))
        assert report["has_crt"] == with_crt
        assert read_tree(folder / "back") == tree
        assert bucket.contents() == tree
        large = bucket.head("nested/deep/large", headers={"x-amz-checksum-mode": "ENABLED"}).headers
        assert large["etag"].endswith('-3"')
        assert header_name(algorithm or "CRC32") in large
        return report

    return round_trip


@pytest.mark.parametrize(("with_crt", "algorithm"), [(False, None), (False, "SHA256"), (True, "CRC64NVME")])
def test_classic_transfers_round_trip(round_trip, scheme, with_crt, algorithm):
    report = round_trip("classic", algorithm, with_crt=with_crt)
    assert report["modes"] == [UNSIGNED_TRAILER if scheme == "https" else HASHED]


@pytest.mark.parametrize("algorithm", [None, "CRC32C"])
def test_crt_transfers_round_trip(round_trip, algorithm):
    assert round_trip("crt", algorithm, with_crt=True)["modes"] == []
