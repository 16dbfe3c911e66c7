"""`cairn user`, and what all commands share."""

import json
import os
import socket

import pytest

from harness.server import run_cairn
from harness.signing import Keys


def users(server):
    done = server.command("user", "list", "--json")
    assert done.returncode == 0, done.stderr
    return {user["name"]: user for user in json.loads(done.stdout)["users"]}


def failed(done):
    return done.returncode > 0 and done.stderr.strip() != ""


@pytest.mark.parametrize("words", ["", "server", "init", "user add", "user list", "user remove"])
def test_every_command_has_help(words):
    done = run_cairn(*words.split(), "--help")
    assert done.returncode == 0
    assert f"cairn {words}".strip() in done.stdout


def test_an_unknown_command_fails():
    assert failed(run_cairn("frobnicate"))


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_new_user_is_listed_and_can_store_objects(server):
    user = server.add_user("ada")
    assert users(server)["ada"] == {"name": "ada", "access_key": user.keys.access}
    bucket = user.new_bucket()
    bucket.write("key", b"data")
    assert bucket.read("key") == b"data"


def test_without_json_the_keys_are_printed_for_a_person(server):
    printed = server.command("user", "add", "grace").stdout
    assert users(server)["grace"]["access_key"] in printed
    assert "secret" in printed.lower()
    assert "grace" in server.command("user", "list").stdout


def test_adding_a_name_again_fails_and_keeps_the_keys(server):
    user = server.add_user("edsger")
    assert failed(server.command("user", "add", "edsger"))
    assert user.bucket_names() == []


def test_a_removed_users_keys_stop_working(server):
    user = server.add_user("barbara")
    assert user.bucket_names() == []
    assert server.command("user", "remove", "barbara").returncode == 0
    assert "barbara" not in users(server)
    assert user.request("GET", "/").error == (403, "InvalidAccessKeyId")


def test_a_user_who_owns_buckets_cannot_be_removed(server):
    bucket = server.add_user("donald").new_bucket()
    assert failed(server.command("user", "remove", "donald"))
    bucket.delete().ok()
    assert server.command("user", "remove", "donald").returncode == 0


def test_removing_an_unknown_user_fails(server):
    assert failed(server.command("user", "remove", "nobody"))


def test_only_root_manages_users(server, stranger):
    before = users(server)
    for keys in (stranger.keys, Keys(server.root.keys.access, "not-the-secret")):
        for words in (["add", "intruder"], ["list"], ["remove", next(iter(before))]):
            assert failed(server.command("user", *words, keys=keys)), words
    assert users(server) == before


@pytest.mark.parametrize("profile", ["default", "lab"])
def test_commands_find_the_server_through_a_profile(server, folder, profile):
    keys = server.root.keys
    credentials, config = folder / "credentials", folder / "config"
    credentials.write_text(f"[{profile}]\naws_access_key_id = {keys.access}\naws_secret_access_key = {keys.secret}\n")
    config.write_text(f"[{profile if profile == 'default' else f'profile {profile}'}]\nendpoint_url = {server.url}\n")
    environment = os.environ | {"AWS_SHARED_CREDENTIALS_FILE": str(credentials), "AWS_CONFIG_FILE": str(config)}
    environment |= {} if profile == "default" else {"AWS_PROFILE": profile}
    done = run_cairn("user", "add", f"from-{profile}", environment=environment)
    assert f"from-{profile}" in users(server), done.stderr


NO_SERVER = b"[default]\nendpoint_url = not-this\n"


def list_users_with_files(server, folder, credentials=NO_SERVER, config=NO_SERVER):
    """The endpoint must come from one file. The other keeps a misreading away from the default address."""
    environment = server.client_environment()
    del environment["AWS_ENDPOINT_URL"]
    for variable, text in [("AWS_SHARED_CREDENTIALS_FILE", credentials), ("AWS_CONFIG_FILE", config)]:
        (folder / variable).write_bytes(text.replace(b"{url}", server.url.encode()))
        environment[variable] = str(folder / variable)
    return run_cairn("user", "list", "--json", environment=environment)


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf[default]\r\nEndpoint_URL={url}\r\n",
        b"# note\r[default]\rendpoint_url: {url} ; note\r",
        b'[ default ]\n  output =\n  endpoint_url = "{url}"\n',
        b"[default]\ncredential_process = run\n  --flag=1\nendpoint_url = {url}\n",
        b"[default]\ns3 =\n  endpoint_url = not-this\nendpoint_url = {url}\n",
    ],
    ids=["windows", "colon-and-cr", "indented-and-quoted", "continued", "nested"],
)
def test_an_aws_file_may_be_written_in_any_way_that_aws_tools_take(server, folder, text):
    done = list_users_with_files(server, folder, credentials=text)
    assert done.stdout == server.command("user", "list", "--json").stdout, done.stderr


def test_the_endpoint_for_s3_comes_before_the_general_one(server, folder):
    config = b'[profile  "default"]\nservices = lab\n[services lab]\ns3 =\n  endpoint_url = {url}\n'
    done = list_users_with_files(server, folder, config=config)
    assert done.stdout == server.command("user", "list", "--json").stdout, done.stderr


@pytest.mark.parametrize(
    ("config", "line"),
    [
        (b"endpoint_url = {url}\n", 1),
        (b"[default\nendpoint_url = {url}\n", 1),
        ("[default]\n".encode("utf-16"), 1),
        (b"[default]\naws_secret_access_key secret-marker\n", 2),
        (b"[default]\noutput = json\n  endpoint_url = {url}\n", 3),
        (b"[default]\nendpoint_url = {url}\nendpoint_url = {url}\n", 3),
    ],
    ids=["no-section", "open-bracket", "utf-16", "no-equals", "stray-indent", "repeated"],
)
def test_a_slip_in_a_config_file_is_named_and_not_skipped(server, folder, config, line):
    done = list_users_with_files(server, folder, config=config)
    assert failed(done)
    assert f"{folder / 'AWS_CONFIG_FILE'}:{line}: " in done.stderr
    assert "secret-marker" not in done.stderr


@pytest.mark.parametrize("scheme", ["https"])
def test_commands_refuse_a_certificate_they_do_not_trust(server):
    environment = server.client_environment()
    del environment["AWS_CA_BUNDLE"]
    assert failed(run_cairn("user", "list", environment=environment))


def test_an_unreachable_server_is_named(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        environment = server.client_environment() | {"AWS_ENDPOINT_URL": f"http://{address}"}
        done = run_cairn("user", "list", environment=environment)
    assert failed(done)
    assert address in done.stderr
