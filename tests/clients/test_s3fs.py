import pytest

from harness.clients import need_package, read_tree
from harness.data import MIB, MIN_PART, content


@pytest.fixture
def fs(server):
    need_package("s3fs", (2024,))
    import s3fs

    return s3fs.S3FileSystem(
        endpoint_url=server.url,
        key=server.root.keys.access,
        secret=server.root.keys.secret,
        client_kwargs={"verify": str(server.certificate)} if server.certificate else {},
        default_block_size=MIN_PART,
        skip_instance_cache=True,
    )


def test_a_folder_round_trips(fs, bucket, folder, source, tree):
    fs.put(f"{source}/", bucket.name, recursive=True, chunksize=MIN_PART)
    assert bucket.contents() == tree
    assert fs.ls(f"{bucket.name}/nested") == [f"{bucket.name}/nested/deep"]
    fs.get(f"{bucket.name}/", str(folder / "back"), recursive=True)
    assert read_tree(folder / "back") == tree


def test_a_file_is_written_appended_to_and_read_at_offsets(fs, bucket):
    path, data = f"{bucket.name}/file", content(12 * MIB + 1)
    with fs.open(path, "wb") as file:
        for start in range(0, len(data), MIB):
            file.write(data[start : start + MIB])
    with fs.open(path, "ab") as file:  # copies the object as the first part of a new one
        file.write(b"appended")
    with fs.open(path, "rb") as file:
        file.seek(-12, 2)
        assert file.read() == data[-4:] + b"appended"
        file.seek(MIN_PART - 5)
        assert file.read(10) == data[MIN_PART - 5 : MIN_PART + 5]
    assert bucket.read("file") == data + b"appended"


def test_files_are_moved_and_a_folder_is_removed(fs, bucket):
    fs.pipe({f"{bucket.name}/old/a": b"1", f"{bucket.name}/old/deep/b": b"2"})
    for name in ("a", "deep/b"):
        fs.mv(f"{bucket.name}/old/{name}", f"{bucket.name}/new/{name}")
    assert bucket.contents() == {"new/a": b"1", "new/deep/b": b"2"}
    fs.rm(f"{bucket.name}/new", recursive=True)
    assert bucket.keys() == []


def test_an_exclusive_create_refuses_an_existing_file(fs, bucket):
    fs.pipe_file(f"{bucket.name}/lock", b"first", mode="create")
    with pytest.raises(FileExistsError):
        fs.pipe_file(f"{bucket.name}/lock", b"second", mode="create")
    assert bucket.read("lock") == b"first"
