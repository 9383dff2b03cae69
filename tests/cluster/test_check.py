"""`check` against a real Kubernetes API, S3, MLflow and git: as set up, and then broken."""

import base64
import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from unittest import mock
from wsgiref.simple_server import make_server

import pytest
from dulwich.repo import Repo
from dulwich.server import DictBackend
from dulwich.web import WSGIRequestHandlerLogger, make_wsgi_chain
from helpers import call, cloth, write_image
from ruamel.yaml import YAML
from servers import INFRA, PROGRAMS, free_port, kube_apiserver, s3_as
from typer.testing import CliRunner

from pipelines.__main__ import app
from weftscan import UserError

pytestmark = pytest.mark.servers
IMAGES = [f"--set=kubeflow.{kind}_image=registry.example/w:1-{kind}" for kind in ("cpu", "cuda")]
GIT_LOGIN = ("--from-literal=GIT_USERNAME=reader", "--from-literal=GIT_PASSWORD=token")
LARGE = {"cpu": "31850m", "memory": "131900000Ki", "ephemeral-storage": "95000000000"}
GPU = {"nvidia.com/gpu": "1"}
ALLOW = ("patch", "deployment/ml-pipeline", f"--patch-file={INFRA}/kubernetes/allow-account.yaml")


@contextmanager
def private_git(folder):
    """Serves a repository over HTTP, to one login."""

    def guarded(request, respond):
        if (
            request.get("HTTP_AUTHORIZATION")
            != f"Basic {base64.b64encode(b'reader:token').decode()}"
        ):
            respond("401 Unauthorized", [("WWW-Authenticate", "Basic")])
            return []
        return make_wsgi_chain(DictBackend({"/": repo}))(request, respond)

    with (
        Repo(str(folder)) as repo,
        make_server("127.0.0.1", 0, guarded, handler_class=WSGIRequestHandlerLogger) as server,
    ):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Site:
    """A cluster with a GPU node, Kubeflow's deployment and infra/'s runner, and a workspace."""

    def __init__(self, folder, stack, kubectl):
        self.folder, self.stack, self._kubectl = folder, stack, kubectl
        self.workspace = folder / "workspace"
        for number in range(3):
            write_image(folder / f"good/{number}.png", cloth(64, 64, seed=number))
        call(
            "weftscan", "run", folder / "good", "--workspace", self.workspace, "--no-train", *IMAGES
        )
        self.dvc("remote", "add", "--default", "store", "s3://dvc/checked")
        self.dvc("push", "versioned-data.dvc")
        self.git("commit", "--all", "--message=Add the remote")
        self.kubectl("create", "namespace", "kubeflow")
        self.kubectl("create", "deployment", "ml-pipeline", "--image=ml-pipeline-api-server")
        self.kubectl(*ALLOW)
        self.furnish("kubeflow")
        self.set_node(LARGE | GPU)

    def kubectl(self, *arguments, **options):
        done = self._kubectl("--namespace=kubeflow", *arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def dvc(self, *arguments):
        call("dvc", *arguments, cwd=self.workspace, env=os.environ | self.stack.env("engineer"))

    def git(self, *arguments):
        author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
        subprocess.run(["git", *author, *arguments], cwd=self.workspace, check=True)

    def furnish(self, namespace):
        runner = shutil.copytree(INFRA / "kubernetes/runner", self.folder / namespace)
        text = (runner / "kustomization.yaml").read_text()
        (runner / "kustomization.yaml").write_text(text.replace(": kubeflow", f": {namespace}"))
        self.kubectl("apply", "-k", runner, "-n", namespace)
        create = ("-n", namespace, "create", "secret", "generic")
        self.kubectl(*create, "weftscan", "--from-env-file", self.stack.secrets / "pipeline.env")
        self.kubectl(*create, "weftscan-git", *GIT_LOGIN)

    def set_node(self, resources, taint="nvidia.com/gpu", ready="True"):
        """Make the nodes anew: a small one, and one for training."""
        self.kubectl("delete", "nodes", "--all")
        small = {"cpu": "2", "memory": "8Gi", "ephemeral-storage": "50Gi"}
        for name, has, taints in (("small", small, []), ("large", resources, [taint])):
            status = {"allocatable": has, "conditions": [{"type": "Ready", "status": ready}]}
            node = {
                "apiVersion": "v1",
                "kind": "Node",
                "metadata": {"name": name},
                "status": status,
            }
            self.kubectl("create", "-f", "-", input=json.dumps(node))
            spec = {"spec": {"taints": [{"key": key, "effect": "NoSchedule"} for key in taints]}}
            self.kubectl("patch", "node", name, "--type=merge", "-p", json.dumps(spec))

    @contextmanager
    def restoring(self, *objects):
        """Put these objects back afterwards."""
        saved = [json.loads(self.kubectl("get", one, "-o", "json")) for one in objects]
        yield
        for one in saved:
            one["metadata"] = {"name": one["metadata"]["name"]}
            self.kubectl(
                "replace", "--force", "--cascade=background", "-f", "-", input=json.dumps(one)
            )

    def problems(self, *arguments, **variables):
        """What each check that doesn't pass says, after its state."""
        env = self.stack.env("engineer") | {  # whose own rights must hide nothing
            "KUBECONFIG": str(self.folder / "config"),
            "KUBECACHEDIR": str(self.folder / "cache"),
            "PATH": f"{PROGRAMS}:{os.environ['PATH']}",
        }
        with mock.patch.dict(os.environ, env | variables), private_git(self.workspace) as url:
            done = CliRunner().invoke(
                app, ["check", url, f"--workspace={self.workspace}", *arguments]
            )
        assert done.stdout, done.exception
        rows = json.loads(done.stdout)
        failed = {r["check"]: f"{r['state']}: {r['detail']}" for r in rows if r["state"] != "ok"}
        assert isinstance(done.exception, UserError) == bool(failed)
        return failed

    def problem(self, check, *arguments, **variables):
        found = self.problems(*arguments, **variables)
        assert list(found) == [check], found
        return found[check]


@pytest.fixture(scope="module")
def prepared_site(tmp_path_factory, stack):
    folder = tmp_path_factory.mktemp("site")
    with kube_apiserver(folder) as kubectl:
        yield Site(folder, stack, kubectl)


@pytest.fixture
def site(prepared_site, kubeflow):
    return prepared_site


def test_a_cluster_set_up_by_the_docs_lacks_nothing_and_is_left_as_it_was(site, kubeflow):
    assert site.problems() == {}
    left = s3_as(site.stack, "pipeline").list_objects_v2(Bucket="pipeline", Prefix="check")
    assert "Contents" not in left
    assert not kubeflow["runs"]


def test_an_old_unnamed_or_absent_backend(site, kubeflow):
    kubeflow["healthz"]["tag_name"] = "2.5.0"
    assert "missing: Kubeflow Pipelines is 2.5.0. Upgrade" in site.problem("backend")
    kubeflow["healthz"]["tag_name"] = "unknown"
    assert site.problem("backend").startswith("unknown")


def test_an_account_that_is_absent_or_without_its_role(site):
    with site.restoring("serviceaccount/weftscan", "rolebinding/weftscan"):
        site.kubectl("delete", "rolebinding/weftscan")
        assert "lacks its role" in site.problem("account")
        site.kubectl("delete", "serviceaccount/weftscan")
        assert "no account" in site.problem("account")


def test_the_remedy_for_an_unlisted_account_works_and_keeps_the_others(site):
    site.kubectl("create", "configmap", "accounts", "--from-literal=ALLOWEDSERVICEACCOUNTS=a, b")
    site.kubectl("set", "env", "deployment/ml-pipeline", "--from=configmap/accounts")
    remedy = site.problem("allowed accounts").split("`")[-2].split()
    assert remedy[-1].endswith("=a,b,weftscan")
    site.kubectl(*remedy[1:])
    assert site.problems() == {}


def test_the_multi_user_mode(site, kubeflow):
    kubeflow["healthz"]["multi_user"] = True
    assert "Give --namespace" in site.problems()["backend"]
    site.kubectl("create", "namespace", "mill")
    site.furnish("mill")
    profile = ("use of the account", "--namespace=mill", "--user=ada@mill.example")
    site.kubectl(*site.problem(*profile).split("`")[-2].split()[1:])
    assert site.problems(*profile[1:]) == {}
    site.kubectl("-n", "mill", "delete", "rolebinding/weftscan-use")
    assert "Schedules may not use" in site.problem(*profile)


def test_missing_secrets_and_addresses(site):
    with site.restoring("secret/weftscan", "secret/weftscan-git", "configmap/weftscan"):
        site.kubectl("delete", "secret/weftscan", "secret/weftscan-git")
        found = site.problems(GIT_USERNAME="reader", GIT_PASSWORD="token")
        assert "lacks AWS_ACCESS_KEY_ID" in found.pop("secrets")
        assert "weftscan-git" in found.pop("repository")
        assert set(found.values()) == {"unknown: Mend the secrets first."}
        site.kubectl("delete", "configmap/weftscan")
        assert "lacks AWS_ENDPOINT_URL" in site.problems()["secrets"]


def test_outdated_logins(site):
    wrong = dict.fromkeys(("AWS_SECRET_ACCESS_KEY", "MLFLOW_TRACKING_PASSWORD"), "outdated")
    with site.restoring("secret/weftscan"):
        site.kubectl("patch", "secret/weftscan", "-p", json.dumps({"stringData": wrong}))
        found = site.problems()
    assert found.keys() == {"data", "storage", "MLflow's rights", "MLflow's bucket"}
    assert "refuses the pipeline's login" in found["MLflow's rights"]


def test_other_methods_unpushed_data_and_a_remote_that_is_a_folder(site):
    site.git("switch", "--create", "next")
    write_image(site.workspace / "versioned-data/new.png", cloth(64, 64, seed=9))
    site.dvc("add", "versioned-data")
    site.git("commit", "--all", "--message=Add an image")
    assert "dvc push" in site.problem("data", "--ref=next")
    site.dvc("remote", "add", "--default", "near", site.folder / "remote")
    site.git("commit", "--all", "--message=Use a folder")
    assert "is a folder" in site.problem("data", "--ref=next")
    params = site.workspace / "params.yaml"
    YAML().dump(YAML(typ="safe").load(params) | {"methods": ["wnet"]}, params)
    assert "compiled for wnet" in site.problem("repository")
    site.git("switch", "--discard-changes", "main")


@pytest.mark.parametrize("bucket", ["dvc", "absent"])
def test_storage_that_pods_cannot_write(site, bucket):
    assert "Check the bucket" in site.problem("storage", f"--set=kubeflow.storage=s3://{bucket}")


def test_a_lost_bucket_and_an_admins_model_until_prepare_mends_them(site):
    def as_admin(*arguments):
        call("python", *arguments, env=os.environ | site.stack.env("setup"))

    site.git("switch", "--create", "denim")
    params = site.workspace / "params.yaml"
    params.write_text(params.read_text().replace("name: weftscan", "name: denim"))
    site.git("commit", "--all", "--message=Rename the model")
    site.git("switch", "main")
    for made in ("create_registered_model('denim-sample')", "create_experiment('denim')"):
        as_admin("-c", f"import mlflow; mlflow.MlflowClient().{made}")
        remedy = site.problem("MLflow's rights", "--ref=denim")
        assert made.split("'")[1] == remedy.split("`")[1]
    s3 = s3_as(site.stack, "setup")
    others = {}  # the files of other tests' models, which later tests may read
    for key in (own["Key"] for own in s3.list_objects_v2(Bucket="mlflow").get("Contents", [])):
        others[key] = s3.get_object(Bucket="mlflow", Key=key)["Body"].read()
        s3.delete_object(Bucket="mlflow", Key=key)
    s3.delete_bucket(Bucket="mlflow")
    assert "can't list its files" in site.problem("MLflow's bucket")
    as_admin(INFRA / "prepare.py", remedy.split("`")[-2].split()[-1])
    for key, content in others.items():
        s3.put_object(Bucket="mlflow", Key=key, Body=content)
    assert site.problems("--ref=denim") == {}


def test_nodes_that_lack_something_and_images_that_no_node_can_get(site):
    assert "large has 1 nvidia.com/gpu for the 2" in site.problem(
        "node for wnet", "--methods=weftnet,wnet", "--set=kubeflow.by_method={wnet: {gpus: 2}}"
    )
    assert "ephemeral-storage" in site.problem("node for steps", "--set=kubeflow.step_disk=60Gi")
    assert "names no registry" in site.problem("images", "--set=kubeflow.cuda_image=weftscan:1")
    site.set_node(LARGE, "dedicated")
    said = site.problem("node for weftnet")
    assert "large has no nvidia.com/gpu for the 1 asked and has the taint dedicated" in said
    site.set_node(LARGE | GPU, ready="False")
    assert "large is cordoned or not ready" in site.problems()["node for weftnet"]
    site.set_node(LARGE | GPU)


def test_when_nothing_answers_each_check_says_so(site, tmp_path):
    closed = f"http://127.0.0.1:{free_port()}"
    config = json.loads((site.folder / "config").read_text())
    config["clusters"][0]["cluster"] = {"server": closed}
    (tmp_path / "config").write_text(json.dumps(config))
    found = site.problems(KUBECONFIG=str(tmp_path / "config"), KUBEFLOW_HOST=closed)
    assert "Is its port forwarded?" in found.pop("backend")
    assert len(found) == 12
    assert all(said.startswith("unknown") for said in found.values())
