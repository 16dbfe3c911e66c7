"""Health checks, metrics and logs."""

import re

import pytest

from harness.waiting import wait_until

LOGFMT_PAIR = r'[\w.]+=(?:"(?:[^"\\]|\\.)*"|[^\s"]*)'


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("path", ["/-/live", "/-/ready"])
def test_health_checks_are_open(server, path):
    assert server.get(path).status == 200


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer wrong"}, {"authorization": "Bearer"}], ids=str)
def test_metrics_need_the_token(server, headers):
    reply = server.get("/-/metrics", headers)
    assert reply.status == 401
    assert b"cairn_requests_total" not in reply.body


def test_without_a_token_set_metrics_are_closed(new_server):
    server = new_server()
    del server.environment["CAIRN_METRICS_TOKEN"]
    server.start()
    assert [server.get("/-/metrics", headers).status for headers in ({}, {"authorization": "Bearer "})] == [401, 401]


def test_requests_are_counted_by_operation_and_status(new_server):
    server = new_server().start()
    bucket = server.root.new_bucket()
    for key in "abc":
        bucket.write(key, b"data")
    for key in "abz":
        bucket.get(key)
    expected = {("PutObject", 200): 3, ("GetObject", 200): 2, ("GetObject", 404): 1}

    def counts():
        return {each: server.metric("cairn_requests_total", operation=each[0], status=each[1]) for each in expected}

    wait_until(lambda: sum(counts().values()) >= 6, "the last request to be counted")
    assert counts() == expected
    wait_until(lambda: server.metric("cairn_request_duration_seconds_count") >= 6, "the last request to be timed")


def test_clients_cannot_add_series(server, bucket):
    bucket.get("a-key-of-my-own", query={"my-own-parameter": "1"})
    assert not re.search(f"my-own|{bucket.name}", server.metrics_text())


def test_the_log_is_logfmt(new_server):
    server = new_server(settings="log: {level: debug}").start()
    server.root.new_bucket().get('a "quoted" key\nwith a line break')
    server.stop()
    lines = server.log().splitlines()
    assert lines
    assert [line for line in lines if not re.fullmatch(f"{LOGFMT_PAIR}( {LOGFMT_PAIR})*", line)] == []
