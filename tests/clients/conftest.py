import pytest

from harness.data import MIB, SIZES, content


@pytest.fixture(params=["http", "https"])
def scheme(request):
    """Clients choose their payload mode by the scheme, so each test runs over both."""
    return request.param


@pytest.fixture(scope="session")
def tree():
    """Contents by name. The largest is over every client's multipart threshold, as the tests set it."""
    sizes = {"empty": 0, "a b+c%20&é.txt": 9, "nested/deep/large": 17 * MIB + 5} | SIZES
    return {name: content(size, name) for name, size in sizes.items()}


@pytest.fixture
def source(folder, tree):
    """A folder that holds `tree`."""
    for name, data in tree.items():
        path = folder / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return folder / "source"
