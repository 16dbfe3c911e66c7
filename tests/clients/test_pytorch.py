"""WebDataset, torch.distributed.checkpoint, and the example that uses both."""

import hashlib
import io
import json
import re
import sys
import tarfile
from pathlib import Path

import pytest

from harness.clients import need_package, run
from harness.data import KIB, content
from harness.server import REPOSITORY

PROGRAMS = Path(__file__).with_name("programs")
PYTHON = [sys.executable]
TWO_RANKS = [*PYTHON, "-m", "torch.distributed.run", "--nproc-per-node=2"]
TWO_RANKS += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]


@pytest.fixture
def scheme():
    """These are slow to start, and test_s3fs.py covers their transport over TLS."""
    return "http"


@pytest.fixture
def environment(server, folder):
    need_package("torch", (2, 7))
    need_package("s3fs", (2024,))
    need_package("botocore", (1, 31))  # the first to read AWS_ENDPOINT_URL
    return server.client_environment() | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "TMPDIR": str(folder)}


def tar_of(samples):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for key, data in samples.items():
            member = tarfile.TarInfo(f"{key}.bin")
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return archive.getvalue()


def test_four_loader_workers_deliver_every_sample_once(bucket, environment):
    need_package("webdataset")
    expected = []
    for shard in range(8):
        samples = {f"{shard}-{index}": content(100 * KIB + index, shard) for index in range(10 + 5 * shard)}
        bucket.write(f"{shard}.tar", tar_of(samples))
        expected += [(key, hashlib.md5(data).hexdigest()) for key, data in samples.items()]
    urls = [f"s3://{bucket.name}/{shard}.tar" for shard in range(8)]
    loaded = json.loads(run([*PYTHON, PROGRAMS / "load_shards.py", *urls], environment))
    assert sorted((key, md5) for key, md5, _ in loaded) == sorted(expected)
    assert {worker for _, _, worker in loaded} == {0, 1, 2, 3}


def test_two_ranks_save_and_load_a_sharded_checkpoint(bucket, environment):
    output = run([*TWO_RANKS, PROGRAMS / "checkpoint_round_trip.py", f"s3://{bucket.name}/step-1"], environment)
    assert output.count(b"loaded what was saved") == 2
    assert bucket.keys() == ["step-1/.metadata", "step-1/__0_0.distcp", "step-1/__1_0.distcp"]
    assert "-" in bucket.head("step-1/__1_0.distcp").headers["etag"]


@pytest.mark.parametrize(("launcher", "ranks"), [(PYTHON, 1), (TWO_RANKS, 2)], ids=["python", "torchrun"])
def test_the_example_learns_and_restores_its_checkpoint(server, environment, launcher, ranks):
    need_package("webdataset")
    bucket = server.root.bucket(f"example-{ranks}")
    output = run([*launcher, REPOSITORY / "examples" / "train.py", "--bucket", bucket.name], environment).decode()
    losses = re.findall(r"loss (\S+); \S+ loads back the same weights", output)
    assert [float(loss) < 0.5 for loss in losses] == [True] * ranks
    assert bucket.head("run/epoch-1/.metadata").status == 200
