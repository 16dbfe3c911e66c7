"""docs/nginx.conf, on a real nginx."""

import socket
import subprocess

import pytest

from harness.checksums import etag
from harness.clients import need_program
from harness.connection import Connection
from harness.data import MIB, MIN_PART, content
from harness.s3 import Client
from harness.server import REPOSITORY
from harness.signing import MODES, SIGNERS, UNSIGNED
from harness.waiting import DEADLINE_SECONDS, wait_until

TEMPORARY_FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Proxy:
    """Stands where a client expects a server."""

    def __init__(self, port):
        self.port = port

    def send(self, request):
        with Connection(self.port) as connection:
            return connection.exchange(request)


def replace_once(text, old, new):
    assert text.count(old) == 1, old
    return text.replace(old, new)


@pytest.fixture(scope="module")
def proxied(new_module_server):
    """Root's client, through the proxy."""
    nginx = need_program("nginx", also_in="/usr/sbin")
    server = new_module_server(drives=1, settings="domains: [localhost]").start()
    with socket.socket() as reserved:
        # Bound but not listening, so that nginx alone can take the port.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        site = (REPOSITORY / "docs" / "nginx.conf").read_text()
        site = replace_once(site, "127.0.0.1:9000", f"127.0.0.1:{server.port}")
        site = replace_once(site, "listen 8080", f"listen 127.0.0.1:{port}")
        paths = "".join(f"{name}_temp_path {name};" for name in TEMPORARY_FOLDERS)
        config = server.folder / "nginx.conf"
        config.write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {paths}\n{site}}}"
        )
        with subprocess.Popen([nginx, "-p", server.folder, "-c", config, "-e", "stderr"]) as process:
            try:
                wait_until(lambda: (server.folder / "nginx.pid").exists() or process.poll() is not None, "nginx")
                assert process.poll() is None, "nginx did not start"
                yield Client(Proxy(port), server.root.keys)
            finally:
                process.terminate()
                process.wait(DEADLINE_SECONDS)


@pytest.fixture
def bucket(proxied):
    return proxied.new_bucket()


@pytest.mark.parametrize("sign", SIGNERS)
def test_keys_pass_through_as_they_were_signed(bucket, sign):
    keys = ["/leading", "a b+c%2F?é", "a/../b", "a//b", "k" * 1024, "trailing/"]
    for key in keys:
        bucket.write(key, key.encode(), sign=sign)
    assert bucket.contents() == {key: key.encode() for key in keys}


@pytest.mark.parametrize("mode", MODES)
def test_a_large_body_passes_in_every_payload_mode(bucket, mode):
    data = content(3 * MIB + 7)
    bucket.write("key", data, mode=mode)
    assert bucket.read("key") == data


def test_a_bucket_may_be_named_in_the_host(proxied, bucket):
    proxied.request("PUT", "/key", b"data", headers={"host": f"{bucket.name}.localhost:{proxied.server.port}"}).ok()
    assert bucket.read("key") == b"data"


def test_long_and_unusual_headers_pass_both_ways(bucket):
    headers = {"x-amz-meta-learning_rate": "1", "x-amz-meta-a.b": "2", "content-disposition": "d" * 8000}
    bucket.write("key", b"data", headers=headers)
    reply = bucket.head("key").ok()
    assert {name: reply.headers[name] for name in headers} == headers


def test_parts_ranges_and_conditions_are_left_to_cairn(bucket):
    first = content(MIN_PART)
    tag = bucket.write_parts("key", [first, b"end"]).xml.findtext("ETag")
    reply = bucket.get("key", headers={"range": f"bytes={MIN_PART - 1}-"})
    assert (reply.status, reply.headers["etag"], reply.body) == (206, tag, first[-1:] + b"end")
    assert bucket.get("key", headers={"if-none-match": tag}).status == 304
    assert bucket.put("key", b"new", headers={"if-match": etag(b"other")}).error == (412, "PreconditionFailed")


def test_an_upload_is_refused_before_the_proxy_has_all_of_it(proxied):
    request = proxied.bucket("never-made").prepare("PUT", "key", bytes(MIB), mode=UNSIGNED)
    with Connection(proxied.server.port) as connection:
        connection.send(request.head() + request.body[:1000])
        assert connection.read_reply().error == (404, "NoSuchBucket")
