"""infra/, as a real kube-apiserver and Compose read it."""

import json
import os
import shutil
import subprocess

import pytest
from helpers import call
from ruamel.yaml import YAML
from servers import INFRA, PROGRAMS, kube_apiserver, read_env

from pipelines import pods

pytestmark = pytest.mark.servers
STRICT = ("--dry-run=server", "--validate=strict", "--warnings-as-errors")


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    with kube_apiserver(tmp_path_factory.mktemp("kubernetes")) as run:
        assert run("create", "namespace", "kubeflow").returncode == 0
        assert run("apply", "-f", INFRA / "kubernetes/namespace.yaml").returncode == 0
        yield run


@pytest.fixture(scope="module")
def infra(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy") / "infra"
    shutil.copytree(INFRA, folder, ignore=shutil.ignore_patterns("secrets"))
    call("python", folder / "make_secrets.py")
    return folder


def test_the_manifests_pass_a_strict_dry_run_as_restricted_pods(kubectl):
    done = kubectl("apply", "-k", INFRA, *STRICT)
    assert done.returncode == 0, done.stderr
    built = kubectl("kustomize", INFRA).stdout
    for right, wrong in (("runAsNonRoot: true", "runAsNonRoot: false"), ("fsGroup:", "fsGrup:")):
        assert kubectl("apply", "-f", "-", *STRICT, input=built.replace(right, wrong)).returncode


def test_no_secret_or_open_port_ships_and_each_one_used_is_made(kubectl, infra):
    resources = list(YAML(typ="safe").load_all(kubectl("kustomize", INFRA).stdout))
    assert "Secret" not in {resource["kind"] for resource in resources}
    assert {r["spec"].get("type") for r in resources if r["kind"] == "Service"} == {None}
    [given] = (
        r["data"] for r in resources if r["metadata"]["name"] == pods.CONFIG_MAP and "data" in r
    )
    assert given.keys() == {pods.S3.address, pods.MLFLOW.address}
    assert read_env(infra / "secrets/pipeline.env").keys() == {*pods.S3.keys, *pods.MLFLOW.keys}
    allowed = read_env(INFRA / "mlflow.env")["MLFLOW_SERVER_ALLOWED_HOSTS"].split(",")
    assert given[pods.MLFLOW.address].removeprefix("http://") in allowed


def test_whatever_runs_our_images_can_pull_them_from_a_private_registry(kubectl):
    resources = YAML(typ="safe").load_all(kubectl("kustomize", INFRA).stdout)
    pulling = {
        resource["metadata"]["name"]
        for resource in resources
        if '"imagePullSecrets": [{"name": "weftscan-registry"}]' in json.dumps(resource)
    }
    assert pulling == {"mlflow", "prepare", pods.ACCOUNT}


@pytest.mark.parametrize(
    ("action", "answer"),
    [
        ("get secret/mlpipeline-minio-artifact", "yes"),
        ("get pods", "yes"),
        ("get secret/weftscan-git", "no"),
        ("list secrets", "no"),
        ("create pods", "no"),
        ("use serviceaccount/weftscan", "no"),
    ],
)
def test_the_pipelines_account_has_least_rights(kubectl, action, answer):
    assert kubectl("apply", "-k", INFRA / "kubernetes/runner").returncode == 0
    who = f"--as=system:serviceaccount:kubeflow:{pods.ACCOUNT}"
    assert kubectl("auth", "can-i", *action.split(), "-n", "kubeflow", who).stdout.strip() == answer


def test_compose_publishes_to_its_own_host_alone(infra):
    done = subprocess.run(
        [PROGRAMS / "docker-compose", "config", "--format=json"],
        cwd=infra,
        env=os.environ | {"MLFLOW_IMAGE": "weftscan:test-mlflow"},
        capture_output=True,
        check=True,
    )
    services = json.loads(done.stdout)["services"].values()
    assert [port["host_ip"] for s in services for port in s.get("ports", [])] == ["127.0.0.1"] * 2
