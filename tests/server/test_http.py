import pytest

from harness.data import MIB, SIZES, content
from harness.signing import UNSIGNED, anonymous

both_schemes = pytest.mark.parametrize("scheme", ["http", "https"])


@both_schemes
@pytest.mark.parametrize("size", [0, *SIZES.values()])
def test_a_client_that_expects_100_continue_gets_it(server, bucket, size):
    request = bucket.prepare("PUT", "key", content(size), headers={"expect": "100-continue"})
    with server.connect() as connection:
        connection.send(request.head())
        assert connection.read_reply().status == 100
        connection.send(request.body)
        assert connection.read_reply().status == 200
    assert bucket.read("key") == request.body


def test_a_refused_upload_is_not_asked_for_its_body(server, bucket):
    request = bucket.prepare("PUT", "key", b"data", headers={"expect": "100-continue"}, sign=anonymous)
    with server.connect() as connection:
        connection.send(request.head())
        assert connection.read_reply().error == (403, "AccessDenied")


@both_schemes
def test_a_client_that_is_still_sending_sees_the_error_and_not_a_reset(server):
    reply = server.root.bucket("never-made").put("key", bytes(24 * MIB), mode=UNSIGNED)
    assert reply.error == (404, "NoSuchBucket")


def test_the_body_of_a_refused_request_is_never_taken_for_a_request(server, bucket):
    inner = bytes(bucket.prepare("PUT", "inner", b"data"))
    with server.connect() as connection:
        assert connection.exchange(bucket.prepare("PUT", "outer", inner, sign=anonymous)).status == 403
        connection.stop_sending()
        assert connection.read_until_closed() == b""
    assert bucket.keys() == []


@both_schemes
def test_one_connection_serves_many_kinds_of_reply(server, bucket):
    data = content(SIZES["streamed"])
    with server.connect() as connection:

        def exchange(*arguments, **options):
            return connection.exchange(bucket.prepare(*arguments, **options))

        tag = exchange("PUT", "key", data).ok().headers["etag"]
        assert exchange("HEAD", "key").status == 200
        assert exchange("HEAD", "missing").status == 404
        assert exchange("GET", "missing").status == 404
        assert exchange("GET", "key", headers={"if-none-match": tag}).status == 304
        assert exchange("DELETE", "missing").status == 204
        assert exchange("GET", "key").body == data


def test_pipelined_requests_are_answered_in_order(server, bucket):
    requests = [bucket.prepare(*each) for each in [("PUT", "k", b"1"), ("GET", "k"), ("PUT", "k", b"2"), ("GET", "k")]]
    with server.connect() as connection:
        connection.send(b"".join(map(bytes, requests)))
        assert [connection.read_reply().ok().body for _ in requests] == [b"", b"1", b"", b"2"]


def test_connection_close_is_honoured(server, bucket):
    request = bucket.prepare("GET")
    request.headers["connection"] = "close"
    with server.connect() as connection:
        connection.exchange(request).ok()
        assert connection.read_until_closed() == b""


@pytest.mark.parametrize(
    "head",
    [
        b"not http at all",
        b"GET /bucket/%zz HTTP/1.1\r\nHost: x",
        b"GET / HTTP/1.1\r\nHost: x\r\nno colon",
        b"PUT /bucket/key HTTP/1.1\r\nHost: x\r\nContent-Length: -1",
        b"PUT /bucket/key HTTP/1.1\r\nHost: x\r\nContent-Length: 1\r\nContent-Length: 2",
    ],
)
def test_malformed_http_is_a_bad_request(server, head):
    with server.connect() as connection:
        connection.send(head + b"\r\n\r\n")
        assert connection.read_reply().status == 400


def test_an_upload_of_unstated_length_is_stored_whole_or_refused(server, bucket):
    request = bucket.prepare("PUT", "key", mode=UNSIGNED)
    request.headers["transfer-encoding"] = "chunked"
    del request.headers["content-length"]
    request.body = b"4\r\ndata\r\n0\r\n\r\n"
    reply = server.send(request)
    assert (reply.status, bucket.contents()) in [(411, {}), (501, {}), (200, {"key": b"data"})]


def test_a_request_for_another_region_is_not_redirected(bucket):
    reply = bucket.get(region="ap-south-1")
    assert reply.error in [(200, None), (400, "AuthorizationHeaderMalformed")]
    assert "location" not in reply.headers
