"""Objects of odd sizes, stored in every way that the server has, and clients that keep adding to them."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

from harness.data import KIB, MIB, MIN_PART, SIZES, content
from harness.waiting import wait_until

PARTS = [content(MIN_PART + 1), content(20 * KIB + 3)]
PLAIN = {name: content(size) for name, size in SIZES.items()}
PLAIN |= {f"size-{size}": content(size) for size in (0, KIB + 1, 4 * KIB, 16 * KIB + 1, 2 * MIB - 1, 2 * MIB + 1)}
PLAIN |= {f"small-{number}": content(1000 + 777 * number) for number in range(12)}
STOCK = PLAIN | {"multipart": b"".join(PARTS), "copy": PLAIN["small-7"]}
FRESH = {f"fresh-{name}": content(size, "fresh") for name, size in SIZES.items()}


def write_all(bucket, objects):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(bucket.write, objects, objects.values()))
    return objects


def stocked_bucket(server):
    """Starts the server, and returns a bucket that holds STOCK."""
    bucket = server.start().root.new_bucket()
    write_all(bucket, PLAIN)
    bucket.write_parts("multipart", PARTS)
    bucket.put_copy("copy", bucket.source("small-7")).ok()
    return bucket


def series(count, size, name):
    """Distinct objects, cut from one run of random bytes."""
    pool = content(size + count, name)
    return {f"{name}-{number:04}": pool[number : number + size] for number in range(count)}


@contextlib.contextmanager
def writes_going_on(bucket):
    """Yields a dictionary that fills with what was written. Every write must succeed."""
    written, enough = {}, threading.Event()

    def keep_writing(size, pause):
        for number in range(2000):
            key = f"meanwhile-{size}-{number}"
            data = content(size, key)
            bucket.write(key, data)
            written[key] = data
            if enough.wait(pause):
                return

    pauses = {SIZES["inline"]: 0.03, SIZES["packed"]: 0.03, SIZES["streamed"]: 0.2}
    with ThreadPoolExecutor(len(pauses)) as pool:
        runs = [pool.submit(keep_writing, size, pause) for size, pause in pauses.items()]
        try:
            wait_until(lambda: len(written) >= len(pauses), "the first writes")
            yield written
        finally:
            enough.set()
            for run in runs:
                run.result()
