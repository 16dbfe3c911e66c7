import pytest

from harness.clients import need_package
from harness.data import KIB, content


@pytest.fixture
def fs(server):
    need_package("pyarrow", (21,))  # the first to take a CA file
    from pyarrow.fs import S3FileSystem

    return S3FileSystem(
        endpoint_override=server.url,
        region="us-east-1",
        access_key=server.root.keys.access,
        secret_key=server.root.keys.secret,
        **({"tls_ca_file_path": str(server.certificate)} if server.certificate else {}),
    )


@pytest.fixture
def table(fs):
    """About 23 MiB that do not compress, so that a file of it goes up in parts."""
    import pyarrow

    rows = range(3000)
    return pyarrow.table(
        {"id": rows, "group": [row % 3 for row in rows], "blob": [content(8 * KIB, row) for row in rows]}
    )


def test_a_parquet_file_reads_back_whole_and_by_column(fs, bucket, table):
    from pyarrow import parquet

    path = f"{bucket.name}/table.parquet"
    parquet.write_table(table, path, filesystem=fs, row_group_size=500)
    assert "-" in bucket.head("table.parquet").headers["etag"]
    assert parquet.read_table(path, filesystem=fs).equals(table)
    assert parquet.read_table(path, filesystem=fs, columns=["id"]).equals(table.select(["id"]))


def test_a_partitioned_dataset_reads_back(fs, bucket, table):
    from pyarrow import dataset

    path, rows = f"{bucket.name}/rows", table.slice(0, 300)
    dataset.write_dataset(
        rows, path, filesystem=fs, format="parquet", partitioning=["group"], partitioning_flavor="hive"
    )
    found = dataset.dataset(path, filesystem=fs, partitioning="hive").to_table()
    assert found.sort_by("id").to_pylist() == rows.to_pylist()


def test_an_empty_file_reads_back(fs, bucket):
    fs.open_output_stream(f"{bucket.name}/empty").close()
    with fs.open_input_stream(f"{bucket.name}/empty") as stream:
        assert stream.read() == b""
    assert bucket.contents() == {"empty": b""}
