"""Asks a server how it is, through `cairn status` and `cairn scrub`, and proves that it is as well as it says."""

import json

from harness.drives import swap, take_away
from harness.waiting import wait_until

REPAIR_SECONDS = 60


def succeed(server, *words):
    done = server.command(*words)
    assert done.returncode == 0, done
    return done.stdout


def refuse(server, *words, keys=None):
    """Runs a command that must fail, and returns its message."""
    done = server.command(*words, keys=keys)
    assert done.returncode > 0, done
    assert done.stderr.strip()
    return done.stderr


def status(server):
    return json.loads(succeed(server, "status", "--json"))


def drives_in(report, field):
    return {drive["name"]: drive[field] for drive in report["drives"]}


def problems_in(report):
    return "\n".join(f"{problem['cause']}: {problem['remedy']}" for problem in report["problems"])


def lost_keys_in(report):
    return sorted(lost["key"] for lost in report["lost_objects"])


def wait_for_status(server, condition, what):
    """Returns the first report that meets the condition."""
    reports = []

    def met():
        reports.append(status(server))
        return condition(reports[-1])

    try:
        wait_until(met, what, REPAIR_SECONDS, pause=0.05)
    except AssertionError as error:
        error.add_note(f"the last status: {json.dumps(reports[-1:])}")
        raise
    return reports[-1]


def is_at_rest(report):
    return report["healthy"] and not report["repair"]["moving"] and report["repair"]["segments_waiting"] == 0


def wait_until_healthy(server):
    return wait_for_status(server, is_at_rest, "the store to be healthy")


def wait_for_state(server, drives, state):
    def reached(report):
        return all(drives_in(report, "state").get(str(drive)) == state for drive in drives)

    return wait_for_status(server, reached, f"drives to be {state}")


def replace_drives(server, drives, how=swap):
    """Empties drives under a running server, and returns once it has taken them in again."""
    old = {drives_in(status(server), "id")[str(drive)] for drive in drives}
    for drive in drives:
        how(drive)

    def taken_in(report):
        return old.isdisjoint(drive["id"] for drive in report["drives"])

    return wait_for_status(server, taken_in, "the empty folders to be taken in")


def scrub(server, *flags):
    """Returns the exit status of a whole scrub, and the server's status after it."""
    done = server.command("scrub", "--wait", *flags)
    assert done.returncode in (0, 1), done
    return done.returncode, status(server)


def assert_sound(server):
    code, report = scrub(server, "--deep")
    assert (code, report["scrub"]["findings"], report["lost_objects"]) == (0, [], [])


def contents_without(bucket, drives):
    """Reads everything with nothing cached, and with no folder in the drives' place that could be refilled."""
    bucket.server.stop()
    for drive in drives:
        take_away(drive)
    bucket.server.start()
    return bucket.contents()
