"""Servers for the black-box suites. $CAIRN names the binary; the default is build/cairn."""

import contextlib
import os
import shutil

import pytest

pytest.register_assert_rewrite("harness")

from harness.server import BINARY, Server  # noqa: E402

SERVERS = pytest.StashKey[list]()


def pytest_configure():
    """Keeps the developer's own accounts, proxies and settings away from every client and server."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "RCLONE_", "FSSPEC_", "S3_", "CAIRN_ROOT_")) or name.lower().endswith("_proxy"):
            del os.environ[name]
    os.environ.update(
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_DEFAULT_REGION="us-east-1",
        AWS_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
    )


def pytest_assertrepr_compare(op, left, right):
    """pytest's own diff of megabytes takes minutes."""
    if op == "==" and isinstance(left, bytes) and isinstance(right, bytes) and len(left) + len(right) > 2000:
        return [f"{len(left)} bytes == {len(right)} bytes; they differ from {len(os.path.commonprefix([left, right]))}"]
    return None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.failed and report.when == "call":
        for server in item.stash.get(SERVERS, []):
            report.sections.append(("end of the server's log", "\n".join(server.log().splitlines()[-20:])))


@contextlib.contextmanager
def server_factory(tmp_path_factory, servers):
    """A server that is still running at the end must stop cleanly, which lets sanitizers report."""
    if not BINARY.exists():
        pytest.exit(f"{BINARY} does not exist: run scripts/build, or set CAIRN")
    with contextlib.ExitStack() as cleanup:

        def make(**options):
            server = Server(tmp_path_factory.mktemp("server"), **options)
            servers.append(server)
            cleanup.callback(server.remove)
            cleanup.callback(lambda: server.running() and server.stop())
            return server

        yield make


@pytest.fixture
def new_server(request, tmp_path_factory):
    """Makes servers for one test, not yet started."""
    with server_factory(tmp_path_factory, request.node.stash.setdefault(SERVERS, [])) as make:
        yield make


@pytest.fixture(scope="module")
def new_module_server(tmp_path_factory):
    """Makes servers that last for one test file, not yet started."""
    with server_factory(tmp_path_factory, []) as make:
        yield make


@pytest.fixture(scope="session")
def shared_servers(tmp_path_factory):
    with server_factory(tmp_path_factory, []) as make:
        yield {scheme: make(settings="domains: [localhost]", tls=scheme == "https") for scheme in ("http", "https")}


@pytest.fixture
def scheme():
    """Parametrize this to run a test over TLS."""
    return "http"


@pytest.fixture
def server(request, shared_servers, scheme):
    """A six-drive server that tests share. If one test crashes it, the next starts it again."""
    server = shared_servers[scheme]
    request.node.stash.setdefault(SERVERS, []).append(server)
    if not server.running():
        server.start()
    yield server
    assert server.running(), f"the server died:\n{server.log()[-4000:]}"


@pytest.fixture
def bucket(server):
    return server.root.new_bucket()


@pytest.fixture
def folder(tmp_path):
    """Like tmp_path, but not kept afterwards."""
    yield tmp_path
    shutil.rmtree(tmp_path)
