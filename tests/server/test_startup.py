"""Drives, settings and root keys."""

import configparser
import stat

import pytest

from harness.data import SIZES, content
from harness.drives import empty, fingerprint
from harness.s3 import Client
from harness.server import ANY_PORT, run_cairn
from harness.signing import Keys

DATA = content(SIZES["packed"])


def filled_bucket(server):
    bucket = server.root.new_bucket()
    bucket.write("key", DATA)
    return bucket


def name_drives_in_the_file(server, more=""):
    """Returns the arguments that then start the server."""
    drives = ", ".join(map(str, server.drives))
    server.config.write_text(f"listen: 127.0.0.1:0\ntiers:\n  nvme: {{drives: [{drives}]{more}}}\n")
    return ["--config", server.config]


def init(server):
    return run_cairn("init", "--config", server.config, environment=server.environment)


@pytest.mark.parametrize(
    ("drives", "data", "parity"), [(1, 1, 0), (2, 1, 1), (3, 2, 1), (4, 2, 2), (5, 3, 2), (7, 4, 2), (10, 8, 2)]
)
def test_the_default_code_follows_the_number_of_drives(new_server, drives, data, parity):
    server = new_server(drives=drives).start()
    assert f"{data}+{parity}" in server.banner()
    bucket = filled_bucket(server)
    bucket.write("large", content(SIZES["streamed"]))
    server.stop()
    for drive in server.drives[:parity]:
        empty(drive)
    server.start()
    assert bucket.contents() == {"key": DATA, "large": content(SIZES["streamed"])}


def test_without_drives_it_uses_cairn_data(new_server):
    server = new_server(drives=0)
    server.start(cwd=server.folder)
    assert filled_bucket(server).read("key") == DATA
    assert (server.folder / "cairn-data" / "label").exists()


def test_folders_are_made_for_a_new_store_but_never_for_a_missing_drive(new_server):
    server = new_server()
    server.drives[3].rmdir()
    server.start().stop()
    assert (server.drives[3] / "label").exists()
    server.drives[3].rename(server.folder / "unplugged")
    assert f"the drive that was at {server.drives[3]} is missing" in server.start().banner()
    assert not server.drives[3].exists()


def test_a_folder_with_other_files_is_not_formatted(new_server):
    server = new_server()
    (server.drives[2] / "thesis.tex").write_text("precious")
    before = fingerprint(server.drives)
    assert str(server.drives[2]) in server.refusal()
    assert fingerprint(server.drives) == before


def test_a_drive_cannot_be_named_twice(new_server):
    server = new_server()
    server.drives[5] = server.drives[0]
    assert str(server.drives[0]) in server.refusal()


def test_a_second_server_on_the_same_drives_is_refused(new_server):
    server = new_server().start()
    bucket = filled_bucket(server)
    assert str(server.folder / "drive") in server.refusal()
    server.restart()
    assert bucket.read("key") == DATA


def test_a_drive_from_another_store_is_refused_and_left_alone(new_server):
    server, other = new_server().start(), new_server().start()
    server.stop()
    other.stop()
    server.drives[5] = other.drives[5]
    before = fingerprint(other.drives)
    assert str(other.drives[5]) in server.refusal()
    assert fingerprint(other.drives) == before


def test_a_port_in_use_is_reported(server, new_server):
    second = new_server()
    assert str(server.port) in second.refusal(["--listen", f"127.0.0.1:{server.port}", *second.drives])


def test_drives_in_a_file_are_formatted_only_by_init(new_server):
    server = new_server()
    arguments = name_drives_in_the_file(server, ", code: 3+3, survive: drive")
    assert "cairn init" in server.refusal(arguments)
    assert fingerprint(server.drives) == {}
    assert init(server).returncode == 0
    server.start(arguments)
    assert "3+3" in server.banner()
    assert filled_bucket(server).read("key") == DATA


def test_init_never_erases_a_store(new_server):
    server = new_server().start()
    bucket = filled_bucket(server)
    server.stop()
    arguments = name_drives_in_the_file(server)
    init(server)
    server.start(arguments)
    assert bucket.read("key") == DATA


def test_a_code_wider_than_its_drives_is_refused(new_server):
    server = new_server()
    name_drives_in_the_file(server, ", code: 8+2")
    done = init(server)
    assert done.returncode == 1
    assert "8+2" in done.stderr


@pytest.mark.parametrize(
    ("settings", "line", "mention"),
    [
        ("region: us-east-1\nlisen: 127.0.0.1:0", 2, "lisen"),
        ("limits:\n  idle: 5s\n  conections: 1", 3, "conections"),
        ("# a comment\ncache:\n  size: plenty", 3, "plenty"),
        ("limits: {idle: soon}", 1, "soon"),
        ("limits: {connections: -1}", 1, "-1"),
        ("log: {level: loud}", 1, "loud"),
        ("tiers:\n  nvme:\n    code: four", 3, "four"),
        ("region: us-east-1\ndomains: ]", 2, ""),
    ],
)
def test_a_mistake_in_the_settings_is_reported_with_its_line(new_server, settings, line, mention):
    server = new_server(settings=settings)
    message = server.refusal()
    assert f"{server.config}:{line}: " in message
    assert mention in message.partition(f":{line}: ")[2]
    assert fingerprint(server.drives) == {}


def test_a_missing_settings_file_is_reported(new_server):
    server = new_server()
    assert str(server.config) in server.refusal([*ANY_PORT, "--config", server.config, *server.drives])


def test_a_missing_certificate_is_reported(new_server):
    server = new_server(tls=True)
    server.certificate.unlink()
    assert "cert.pem" in server.refusal()


def test_every_setting_can_be_given(new_server):
    settings = "region: us-east-1\ndomains: [localhost]\ncache: {size: 64MiB}\nlog: {level: info}\n"
    server = new_server(settings=settings + "limits: {connections: 8192, idle: 60s}", tls=True).start()
    assert server.url.startswith("https://")
    assert filled_bucket(server).read("key") == DATA


@pytest.mark.parametrize("secret", ["7-chars", None], ids=["short", "missing"])
def test_a_weak_root_secret_is_refused(new_server, secret):
    server = new_server()
    del server.environment["CAIRN_ROOT_SECRET_KEY"]
    server.environment |= {"CAIRN_ROOT_SECRET_KEY": secret} if secret else {}
    assert "CAIRN_ROOT_SECRET_KEY" in server.refusal()


def start_with_generated_keys(server):
    del server.environment["CAIRN_ROOT_ACCESS_KEY"], server.environment["CAIRN_ROOT_SECRET_KEY"]
    server.start()
    credentials = configparser.RawConfigParser()
    credentials.read(server.drives[0] / "credentials")
    profile = credentials["default"]
    server.root = Client(server, Keys(profile["aws_access_key_id"], profile["aws_secret_access_key"]))
    return server


def test_generated_root_keys_differ_and_are_private(new_server):
    server, other = start_with_generated_keys(new_server()), start_with_generated_keys(new_server())
    assert server.root.keys.secret != other.root.keys.secret
    assert {stat.S_IMODE(path.stat().st_mode) for path in server.folder.glob("*/credentials")} == {0o600}
    assert server.root.keys.secret not in server.log()


def test_generated_root_keys_outlast_two_drives(new_server):
    server = start_with_generated_keys(new_server())
    bucket = filled_bucket(server)
    server.stop()
    for drive in server.drives[:2]:
        empty(drive)
    server.start()
    assert bucket.read("key") == DATA
