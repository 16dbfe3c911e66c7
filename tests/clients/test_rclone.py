import os

import pytest

from harness.clients import need_program, read_tree, run
from harness.data import content


@pytest.fixture
def rclone(server):
    """Knows the server as the remote `store:`."""
    command = [need_program("rclone"), "--config", os.devnull, "--retries", "1", "--low-level-retries", "1"]
    command += ["--s3-upload-cutoff", "8M", "--s3-copy-cutoff", "8M"]
    command += ["--ca-cert", server.certificate] if server.certificate else []
    remote = {
        "TYPE": "s3",
        "PROVIDER": "Other",
        "ENDPOINT": server.url,
        "ACCESS_KEY_ID": server.root.keys.access,
        "SECRET_ACCESS_KEY": server.root.keys.secret,
    }
    environment = os.environ | {f"RCLONE_CONFIG_STORE_{name}": value for name, value in remote.items()}
    return lambda *words, status=0: run([*command, *words], environment, status=status)


def test_a_folder_round_trips_through_a_copy_on_the_server(rclone, server, bucket, folder, source, tree):
    other = server.root.new_bucket()
    rclone("copy", source, f"store:{bucket.name}")
    assert bucket.contents() == tree
    rclone("copy", f"store:{bucket.name}", f"store:{other.name}")
    rclone("copy", f"store:{other.name}", folder / "back")
    assert read_tree(folder / "back") == tree


def test_check_finds_exactly_the_files_that_differ(rclone, bucket, source, tree):
    rclone("copy", source, f"store:{bucket.name}")
    assert rclone("check", "--differ", "-", source, f"store:{bucket.name}") == b""
    changed = ["nested/deep/large", "packed"]
    for name in changed:
        (source / name).write_bytes(content(len(tree[name]), "same size, other bytes"))
    assert (
        sorted(rclone("check", "--differ", "-", source, f"store:{bucket.name}", status=1).decode().split()) == changed
    )
