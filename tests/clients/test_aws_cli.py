import ssl
import urllib.request

import pytest

from harness.clients import need_program, read_tree, run

LARGE = "nested/deep/large"


@pytest.fixture
def aws(server, folder):
    program = need_program("aws")

    def aws(*words, engine="classic"):
        config = folder / "config"
        config.write_text(f"[default]\ns3 =\n  preferred_transfer_client = {engine}\n  target_bandwidth = 100MB/s\n")
        environment = server.client_environment() | {"AWS_CONFIG_FILE": str(config), "AWS_MAX_ATTEMPTS": "1"}
        return run([program, "--endpoint-url", server.url, *words], environment)

    return aws


def test_sync_round_trips_and_then_finds_nothing_to_do(aws, bucket, folder, source, tree):
    aws("s3", "sync", source, f"s3://{bucket.name}")
    assert bucket.contents() == tree
    assert aws("s3", "sync", "--size-only", source, f"s3://{bucket.name}") == b""
    aws("s3", "sync", f"s3://{bucket.name}", folder / "back")
    assert read_tree(folder / "back") == tree


@pytest.mark.parametrize("engine", ["classic", "crt"])
def test_cp_round_trips_in_parts(aws, bucket, folder, source, tree, engine):
    aws("s3", "cp", source / LARGE, f"s3://{bucket.name}/key", engine=engine)
    assert bucket.head("key").headers["etag"].endswith('-3"')
    aws("s3", "cp", f"s3://{bucket.name}/key", folder / "back", engine=engine)
    assert (folder / "back").read_bytes() == tree[LARGE]


def test_cp_copies_between_buckets_and_rb_removes_one(aws, server, bucket, tree):
    for key, data in tree.items():
        bucket.write(key, data, headers={"x-amz-meta-origin": "test"})
    other = server.root.new_bucket()
    aws("s3", "cp", "--recursive", f"s3://{bucket.name}", f"s3://{other.name}")
    aws("s3", "rb", "--force", f"s3://{bucket.name}")
    assert bucket.head().status == 404
    assert other.contents() == tree
    assert other.head(LARGE).headers["x-amz-meta-origin"] == "test"


def test_a_presigned_url_downloads(aws, server, bucket):
    bucket.write("a b+c", b"data")
    url = aws("s3", "presign", f"s3://{bucket.name}/a b+c").decode().strip()
    with urllib.request.urlopen(url, context=ssl.create_default_context(cafile=server.certificate)) as reply:
        assert reply.read() == b"data"
