import pytest

from harness.clients import need_program, read_tree, run


@pytest.fixture
def s5cmd(server):
    command = [need_program("s5cmd"), "--endpoint-url", server.url, "--retry-count", "0"]
    return lambda *words: run([*command, *words], server.client_environment())


def test_a_folder_round_trips(s5cmd, bucket, folder, source, tree):
    s5cmd("cp", "--part-size", "5", f"{source}/", f"s3://{bucket.name}/")
    assert bucket.contents() == tree
    s5cmd("cp", "--part-size", "5", f"s3://{bucket.name}/*", f"{folder}/back/")
    assert read_tree(folder / "back") == tree


def test_objects_are_copied_printed_and_removed(s5cmd, bucket, tree):
    for name in ("inline", "streamed"):
        bucket.write(f"old/{name}", tree[name])
    s5cmd("cp", f"s3://{bucket.name}/old/*", f"s3://{bucket.name}/new/")
    s5cmd("rm", f"s3://{bucket.name}/old/*")
    assert bucket.keys() == ["new/inline", "new/streamed"]
    assert s5cmd("cat", f"s3://{bucket.name}/new/streamed") == tree["streamed"]
