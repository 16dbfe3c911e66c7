"""One cairn process on loopback, with its drives, settings and output in one folder."""

import json
import os
import re
import shutil
import ssl
import subprocess
from pathlib import Path

from harness.connection import Connection
from harness.s3 import Client
from harness.signing import Keys, anonymous
from harness.waiting import DEADLINE_SECONDS, wait_until

REPOSITORY = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("CAIRN", REPOSITORY / "build" / "cairn")).resolve()
ROOT_KEYS = Keys("TESTROOTACCESSKEY", "root/secret+marker-7f3a9c")
METRICS_TOKEN = "metrics-token-marker-51be02"
ANY_PORT = ["--listen", "127.0.0.1:0"]


def run_cairn(*words, environment=None, cwd=None):
    command = [BINARY, *words]
    return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True, timeout=DEADLINE_SECONDS)


class Server:
    """Set `drives`, `environment` or the settings before `start`; `remove` ends the process and deletes the folder."""

    def __init__(self, folder, *, drives=6, settings=None, tls=False):
        self.folder = folder
        self.drives = [folder / f"drive{number}" for number in range(drives)]
        for drive in self.drives:
            drive.mkdir()
        self.config = folder / "cairn.yaml"
        self.certificate = self._make_certificate() if tls else None
        self._tls = ssl.create_default_context(cafile=self.certificate) if tls else None
        if tls:
            settings = f"{settings or ''}\ntls: {{certificate: cert.pem, key: key.pem}}\n"
        if settings:
            self.config.write_text(settings)
        self.environment = os.environ | {
            "CAIRN_ROOT_ACCESS_KEY": ROOT_KEYS.access,
            "CAIRN_ROOT_SECRET_KEY": ROOT_KEYS.secret,
            "CAIRN_METRICS_TOKEN": METRICS_TOKEN,
        }
        self.root = Client(self, ROOT_KEYS)
        self.before_exec = None  # a function to call in the new process
        self.process = None
        self.url = None
        self.port = None

    def _make_certificate(self):
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test"
        command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)
        return self.folder / "cert.pem"

    def arguments(self):
        return [*ANY_PORT, *(["--config", self.config] if self.config.exists() else []), *self.drives]

    def start(self, arguments=None, cwd=None):
        command = [BINARY, "server", *(self.arguments() if arguments is None else arguments)]
        with (self.folder / "stdout").open("wb") as stdout, (self.folder / "stderr").open("ab") as stderr:
            self.process = subprocess.Popen(
                command, env=self.environment, cwd=cwd, stdout=stdout, stderr=stderr, preexec_fn=self.before_exec
            )
        wait_until(lambda: "\n" in self.banner() or not self.running(), "the server's banner")
        serving = re.match(r"cairn is serving (https?://127\.0\.0\.1:(\d+))\n", self.banner())
        assert serving, f"the server did not start:\n{self.banner()}{self.log()}"
        self.url, self.port = serving[1], int(serving[2])
        return self

    def refusal(self, arguments=None):
        """Runs a server that must refuse to start, and returns its message."""
        done = run_cairn(
            "server", *(self.arguments() if arguments is None else arguments), environment=self.environment
        )
        assert (done.returncode, done.stdout) == (1, ""), done
        assert done.stderr.strip()
        return done.stderr

    def running(self):
        return self.process is not None and self.process.poll() is None

    def stop(self):
        self.process.terminate()
        assert self.process.wait(DEADLINE_SECONDS) == 0, self.log()[-4000:]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def remove(self):
        if self.running():
            self.kill()
        shutil.rmtree(self.folder)

    def banner(self):
        return (self.folder / "stdout").read_text()

    def log(self):
        path = self.folder / "stderr"
        return path.read_bytes().decode(errors="replace") if path.exists() else ""

    def connect(self, **options):
        return Connection(self.port, self._tls, **options)

    def send(self, request):
        with self.connect() as connection:
            return connection.exchange(request)

    def get(self, path, headers=None):
        return self.root.request("GET", path, headers=headers, sign=anonymous)

    def metrics_text(self):
        return self.get("/-/metrics", {"authorization": f"Bearer {METRICS_TOKEN}"}).ok().body.decode()

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        series = re.findall(rf"^{name}(\{{.*\}})? (\S+)", self.metrics_text(), re.MULTILINE)
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(value) for found, value in series if all(each in found for each in wanted))

    def client_environment(self, keys=None):
        """The variables by which AWS tools, and cairn's commands, find this server."""
        keys = keys or self.root.keys
        trust = {"AWS_CA_BUNDLE": str(self.certificate)} if self.certificate else {}
        return (os.environ | trust) | {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": keys.access,
            "AWS_SECRET_ACCESS_KEY": keys.secret,
        }

    def command(self, *words, keys=None):
        return run_cairn(*words, environment=self.client_environment(keys))

    def add_user(self, name):
        done = self.command("user", "add", name, "--json")
        assert done.returncode == 0, done.stderr
        user = json.loads(done.stdout)
        return Client(self, Keys(user["access_key"], user["secret_key"]))
