"""Real servers on loopback, set up from the files in infra/."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import boto3
import requests
from helpers import BIN, CHECKOUT, call

PROGRAMS = Path(os.environ.get("SERVER_PROGRAMS", CHECKOUT / ".servers")) / "bin"
INFRA = CHECKOUT / "infra"
START_SECONDS = 120
INGRESS = "https://mlflow.example"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def read_env(path):
    lines = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    return dict(line.split("=", 1) for line in lines)


def answers(url, **options):
    with suppress(requests.RequestException):
        return requests.get(url, timeout=2, **options).status_code < 500
    return False


@contextmanager
def running(command, is_ready, **options):
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=log, start_new_session=True, **options
        )
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()[-3000:]}")
                time.sleep(0.3)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextmanager
def seaweedfs(folder, keys):
    servers = ("master", "volume", "filer", "s3")
    ports = {f"{name}.port{kind}": free_port() for name in servers for kind in ("", ".grpc")}
    url = f"http://127.0.0.1:{ports['s3.port']}"
    folder.mkdir()
    command = [
        *(PROGRAMS / "weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-volume.max=50", "-master.volumeSizeLimitMB=256"),
        *("-s3", "-s3.port.iceberg=0", f"-s3.config={keys}"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with running(command, lambda: answers(url), cwd=folder):
        yield url


@contextmanager
def postgresql(password):
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
        if options["user"]:
            shutil.chown(folder, options["user"])
        Path(folder, "password").write_text(password)
        initialise = ["--no-sync", "--username=mlflow", "--pwfile=password", "--auth=scram-sha-256"]
        subprocess.run(
            [PROGRAMS / "initdb", *initialise, "data"], check=True, capture_output=True, **options
        )
        env = {"PGHOST": "127.0.0.1", "PGPORT": str(port)}

        def create_database():
            login = env | {"PGUSER": "mlflow", "PGPASSWORD": password}
            done = subprocess.run([PROGRAMS / "createdb", "mlflow"], env=login, capture_output=True)
            return done.returncode == 0

        command = [PROGRAMS / "postgres", "-Ddata", "-F", "-h127.0.0.1", f"-p{port}", f"-k{folder}"]
        with running(command, create_database, **options):
            yield env


@dataclass
class Stack:
    secrets: Path
    s3: str
    mlflow: str

    def env(self, who):
        """What a shell with this login would hold."""
        addresses = {"AWS_ENDPOINT_URL": self.s3, "MLFLOW_TRACKING_URI": self.mlflow}
        return addresses | read_env(self.secrets / f"{who}.env")

    def pod_env(self):
        """What the pipeline's pods hold. The plain keys stand for those of Kubeflow's own store."""
        given = self.env("pipeline")
        own = {f"WEFTSCAN_{key}": value for key, value in given.items() if key.startswith("AWS_")}
        return given | own | {"AWS_ACCESS_KEY_ID": "launcher", "AWS_SECRET_ACCESS_KEY": "other"}


def s3_as(stack, who):
    keys = stack.env(who)
    login = (keys["AWS_ACCESS_KEY_ID"], keys["AWS_SECRET_ACCESS_KEY"])
    return boto3.Session(*login).client("s3", endpoint_url=stack.s3)


@contextmanager
def mlflow_with_s3(folder):
    keys, port = folder / "secrets", free_port()
    call("python", INFRA / "make_secrets.py", keys)
    with ExitStack() as servers:
        s3 = servers.enter_context(seaweedfs(folder / "s3", keys / "s3.json"))
        password = read_env(keys / "postgres.env")["POSTGRES_PASSWORD"]
        database = servers.enter_context(postgresql(password))
        stack = Stack(keys, s3, f"http://127.0.0.1:{port}")
        local = {
            "MLFLOW_HOST": "127.0.0.1",
            "MLFLOW_PORT": str(port),
            "MLFLOW_WORKERS": "1",
            "MLFLOW_AUTH_CONFIG_PATH": str(INFRA / "mlflow-auth.ini"),
            "MLFLOW_SERVER_CORS_ALLOWED_ORIGINS": INGRESS,
            "AWS_ENDPOINT_URL": s3,
        }
        settings = read_env(INFRA / "mlflow.env") | read_env(keys / "mlflow.env")
        servers.enter_context(
            running(
                [BIN / "mlflow", "server", "--app-name", "basic-auth"],
                lambda: answers(f"{stack.mlflow}/health"),
                env=os.environ | settings | database | local,
                cwd=folder,
            )
        )
        for _ in range(2):  # as a second `kubectl apply` would
            call("python", INFRA / "prepare.py", env=os.environ | stack.env("setup"))
        yield stack


@contextmanager
def kube_apiserver(folder):
    """Gives a function that runs kubectl against it. Its kubeconfig is `folder/config`."""
    etcd, peer, port = (free_port() for _ in range(3))
    token, key = secrets.token_hex(), folder / "accounts.key"
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    subprocess.run([PROGRAMS / "openssl", "genrsa", "-out", key], check=True, capture_output=True)
    store = f"http://127.0.0.1:{etcd}"

    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(json.dumps(config))

    def kubectl(*arguments, **options):
        return subprocess.run(
            [PROGRAMS / "kubectl", f"--kubeconfig={folder}/config", *arguments],
            env={"HOME": str(folder)},
            capture_output=True,
            text=True,
            **options,
        )

    database = [
        *(PROGRAMS / "etcd", f"--data-dir={folder}/etcd", f"--listen-client-urls={store}"),
        *(f"--advertise-client-urls={store}", f"--listen-peer-urls=http://127.0.0.1:{peer}"),
    ]
    api = [
        *(PROGRAMS / "kube-apiserver", f"--etcd-servers={store}", f"--secure-port={port}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--cert-dir={folder}"),
        *("--endpoint-reconciler-type=none", "--authorization-mode=RBAC"),
        *(f"--token-auth-file={folder}/tokens.csv", "--service-account-issuer=weftscan-tests"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
    ]
    with (
        running(database, lambda: answers(f"{store}/health")),
        running(api, lambda: kubectl("get", "--raw=/readyz").returncode == 0),
    ):
        yield kubectl
