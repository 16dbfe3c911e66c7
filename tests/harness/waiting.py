"""Deadlines. They only end a test that would hang; no test measures speed."""

import time

DEADLINE_SECONDS = 30


def wait_until(condition, what, seconds=DEADLINE_SECONDS, pause=0.01):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(pause)
