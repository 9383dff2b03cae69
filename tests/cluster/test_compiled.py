"""What a cluster is told, read from the compiled pipeline and from the requests that are sent."""

import json

import pytest
from helpers import CHECKOUT
from ruamel.yaml import YAML
from typer.testing import CliRunner

from components.resolve import settings
from pipelines.__main__ import app
from pipelines.cron import to_kubeflow
from weftscan import UserError
from weftscan.kubeflow.revision import read_revision, stage_settings
from weftscan.methods import METHODS
from weftscan.params import DEFAULTS, load_params, read_yaml
from weftscan.workspace.edits import EditedParams

COMMITTED = CHECKOUT / "pipelines/retraining.yaml"
REPOSITORY = "https://git.example/cloth.git"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


class Spec:
    def __init__(self, path):
        pipeline, platform = YAML(typ="safe").load_all(path)
        self.tasks = pipeline["root"]["dag"]["tasks"]
        self._containers = pipeline["deploymentSpec"]["executors"]
        self._pods = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]

    def container(self, task):
        return self._containers[f"exec-{task}"]["container"]

    def pod(self, task):
        return self._pods[f"exec-{task}"]

    def secrets(self, task):
        used = self.pod(task).get("secretAsEnv", [])
        return {key["envVar"].split("_")[0] for secret in used for key in secret["keyToEnv"]}


@pytest.fixture(autouse=True)
def outside_any_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_committed_pipeline_is_current(tmp_path):
    command("compile", "now.yaml", "--methods", "all")
    assert (tmp_path / "now.yaml").read_text() == COMMITTED.read_text(), "Run `make pipeline`."


def test_kubeflow_and_dvc_describe_the_same_graph():
    def upstream(graph, node):
        return {n for parent in graph[node] for n in (parent, *upstream(graph, parent))}

    stages = {}
    for name, stage in read_yaml(DEFAULTS / "pipeline.yaml")["stages"].items():
        for method in METHODS if "foreach" in stage else [""]:
            text = json.dumps(stage.get("do", stage)).replace("${item}", method)
            stages[f"{name}-{method}".rstrip("-")] = json.loads(text)
    del stages["sample"]
    outputs = {n: [f"{o}/" for o in s["outs"] if isinstance(o, str)] for n, s in stages.items()}
    dvc = {
        name: {
            other
            for other, paths in outputs.items()
            for path in paths
            for needed in stage["deps"]
            if path.startswith(f"{needed}/") or f"{needed}/".startswith(path)
        }
        for name, stage in stages.items()
    }
    kubeflow = {n: task.get("dependentTasks", []) for n, task in Spec(COMMITTED).tasks.items()}
    assert {n.split("-")[0] for n in kubeflow.keys() - dvc} == {"resolve", "settings", "gather"}
    for name in dvc:
        assert upstream(kubeflow, name) & dvc.keys() == upstream(dvc, name), name


@pytest.mark.slow
def test_training_gets_its_gpus_memory_and_retries(tmp_path):
    changes = "kubeflow.by_method={wnet: {gpus: 4, memory: 64Gi}, capsnet: {gpus: 0, disk: null}}"
    command("compile", "p.yaml", "--methods", "all", "--set", changes)
    spec = Spec(tmp_path / "p.yaml")
    for method, gpus, memory in (("weftnet", 1, "32Gi"), ("wnet", 4, "64Gi")):
        task = f"train-{method}"
        resources, pod = spec.container(task)["resources"], spec.pod(task)
        wanted = {"resourceType": "nvidia.com/gpu", "resourceCount": str(gpus)}
        assert resources["accelerator"].items() >= wanted.items()
        assert spec.tasks[task]["inputs"]["parameters"]["gpus"]["runtimeValue"]["constant"] == gpus
        assert resources["resourceMemoryLimit"] == memory
        assert spec.container(task)["image"].endswith("-cuda")
        shared = {"mountPath": "/dev/shm", "medium": "Memory", "sizeLimit": "8Gi"}
        assert pod["emptyDirMounts"][0].items() >= shared.items()
        assert pod["tolerations"][0]["key"] == "nvidia.com/gpu"
        assert spec.tasks[task]["retryPolicy"]["maxRetryCount"] == 3
    assert "accelerator" not in spec.container("train-capsnet")["resources"]
    assert spec.container("train-capsnet")["image"].endswith("-cpu")
    assert "initContainers" not in spec.pod("train-capsnet")


def test_every_pod_has_a_quota_and_room_and_is_retried_whatever_killed_it():
    spec = Spec(COMMITTED)
    for name, task in spec.tasks.items():
        retries, container = task["retryPolicy"], spec.container(name)
        assert (retries["policy"], retries["backoffMaxDuration"]) == ("POLICY_ALWAYS", "604800s")
        cores = "8" if name.startswith("train") else "4"
        assert container["resources"]["resourceCpuLimit"] == cores
        assert container["env"] == [{"name": "OMP_NUM_THREADS", "value": cores}]
        [first] = spec.pod(name)["initContainers"]
        assert first["resources"]["requests"]["ephemeral-storage"] == "10Gi"
        assert first["image"] == container["image"]  # which the node must pull anyway


def test_caching_secrets_and_users():
    spec = Spec(COMMITTED)
    uncached = {
        n for n, task in spec.tasks.items() if not task["cachingOptions"].get("enableCache")
    }
    assert uncached == {"resolve", "register"}
    assert {name: keys for name in spec.tasks if (keys := spec.secrets(name))} == {
        "resolve": {"WEFTSCAN", "MLFLOW", "GIT"},  # `AWS_*` would reach Kubeflow's launcher too
        "ingest": {"WEFTSCAN"},
        "register": {"MLFLOW"},
        **{f"train-{method}": {"WEFTSCAN"} for method in METHODS},
    }
    assert all(spec.pod(task)["securityContext"]["runAsNonRoot"] for task in spec.tasks)


def test_an_edit_changes_only_the_settings_of_the_steps_that_use_it():
    edited = EditedParams(
        None, {"wnet.dice": 0.5, "train.weights": "/here", "train.gpus": 2}
    ).params
    steps = [("ingest",), ("augment",), ("evaluate",), *(("train", name) for name in METHODS)]
    changed = [s for s in steps if stage_settings(edited, *s) != stage_settings(load_params(), *s)]
    assert changed == [("train", "wnet")]


@pytest.mark.parametrize(
    ("cron", "converted"),
    [
        ("0 2 * * 1", "0 0 2 * * 1"),
        (" */15  8-10 1,15 JAN-mar Mon-Fri ", "0 */15 8,9,10 1,15 1,2,3 1,2,3,4,5"),
        ("30 04 * * 7", "0 30 4 * * 0"),
        ("0 22-1 * * *", "0 0 0,1,22,23 * * *"),
        ("0 0 * * 5-7", "0 0 0 * * 0,5,6"),
        ("0 0 * * sat-sun", "0 0 0 * * 0,6"),
        ("0 0 29 2 *", "0 0 0 29 2 *"),
        ("@weekly", "0 0 0 * * 0"),
    ],
)
def test_cron_gains_its_seconds(cron, converted):
    assert to_kubeflow(cron) == converted


@pytest.mark.parametrize(
    "cron",
    [
        *("", "weekly", "0 2 * *", "0 0 2 * * 1", "60 * * * *", "* 24 * * *", "* * 0 * *"),
        *("* * * 13 *", "* * * * 8", "*/0 * * * *", "5-5 * * * *", "1,,2 * * * *", "0 0 L * *"),
        *("0 0 30 2 *", "0 0 * * 1#2", "mon * * * *"),
    ],
)
def test_invalid_cron_is_refused(cron):
    with pytest.raises(UserError):
        to_kubeflow(cron)


@pytest.mark.slow
def test_scheduling_twice_replaces(kubeflow):
    command("schedule", REPOSITORY, "--cron", "@daily", "--name", "other")
    command("schedule", REPOSITORY, "--cron", "0 2 * * 1")
    command("schedule", REPOSITORY, "--cron", "30 3 * * 6", "--ref", "line-2")
    _, job = kubeflow["recurringruns"]
    assert job["trigger"]["cron_schedule"]["cron"] == "0 30 3 * * 6"
    assert (job["no_catchup"], int(job["max_concurrency"]), job["mode"]) == (True, 1, "ENABLE")
    assert job["service_account"] == "weftscan"
    assert job["runtime_config"]["parameters"] == {"repository": REPOSITORY, "ref": "line-2"}
    tasks = job["pipeline_spec"]["pipeline_spec"]["root"]["dag"]["tasks"]
    assert not tasks["resolve"]["cachingOptions"].get("enableCache")
    assert [row["cron"] for row in json.loads(command("list"))] == ["0 0 * * *", "30 3 * * 6"]
    command("remove")
    assert [row["name"] for row in json.loads(command("list"))] == ["other"]
    assert kubeflow["deletions"] == [{"propagation_policy": "ORPHAN"}] * 2  # their runs go on
    with pytest.raises(UserError, match="no schedule"):
        command("remove")


@pytest.mark.slow
def test_submitting(kubeflow):
    answer = json.loads(command("submit", REPOSITORY))
    [run] = kubeflow["runs"]
    assert (run["run_id"], run["service_account"]) == (answer["run"], "weftscan")


@pytest.mark.parametrize(
    ("status", "message", "remedy"),
    [
        (400, 'service account "weftscan" is not allowed', "must allow the account"),
        (403, "not authorized (Verb:use,Resource:serviceaccounts)", "the right to use that"),
        (401, "User identity is empty in the request header", "set KUBEFLOW_TOKEN"),
        (500, "The database is down", "lists what the cluster lacks"),
    ],
)
@pytest.mark.slow
def test_a_refusal_gets_its_own_remedy(kubeflow, status, message, remedy):
    kubeflow["refusal"] = status, message
    with pytest.raises(UserError, match=remedy):
        command("submit", REPOSITORY)


@pytest.mark.parametrize("address", ["git@git.example:mill/cloth.git", "ssh://git.example/c.git"])
def test_a_pod_refuses_ssh_too(address):
    with pytest.raises(UserError, match="needs SSH"):
        read_revision(address, "main")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["git@git.example:mill/cloth.git"], "no SSH"),
        (["ssh://git@git.example/cloth.git"], "no SSH"),
        (["../workspace"], "none of your folders"),
        (["https://me:password@git.example/cloth.git"], "weftscan-git"),
        ([REPOSITORY, "--set", "kubeflow.cpu_image=host:5000/weftscan"], "never moves"),
        ([REPOSITORY, "--set", "train.steps=5"], "from its git ref"),
        ([REPOSITORY, "--set", "kubeflow.by_method={wnet: {gpu: 2}}"], "wnet.gpus"),
    ],
)
def test_a_mistake_sends_nothing(kubeflow, arguments, cause):
    with pytest.raises(UserError, match=cause):
        command("submit", *arguments)
    assert not kubeflow["runs"]


def test_no_training_starts_while_a_method_lacks_its_boxes():
    tasks = Spec(COMMITTED).tasks
    assert all(f"settings-{name}" in tasks[f"train-{name}"]["dependentTasks"] for name in METHODS)
    by_method = {"weftnet": "its own", "wnet": "another's"}
    assert settings(by_method, "weftnet", need_boxes=[], has_boxes=False) == "its own"
    with pytest.raises(UserError, match="wnet can learn only from boxes"):
        settings(by_method, "weftnet", need_boxes=["wnet"], has_boxes=False)
