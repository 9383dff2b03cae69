"""A study on Kubeflow: what is submitted, and a run under kfp.local against real servers."""

import csv
import io
import json

import pytest
from kfp import local
from servers import s3_as
from study_helpers import TINY
from typer.testing import CliRunner

from pipelines import pods
from pipelines.__main__ import app
from pipelines.study import build_study
from weftscan import UserError
from weftscan.studies.definition import Study
from weftscan.studies.on_cluster import Request
from weftscan.workspace.edits import with_changes

REPOSITORY = "https://git.example/cloth.git"


def submit(*arguments):
    return CliRunner().invoke(app, ["study", *arguments], catch_exceptions=False).stdout


@pytest.mark.slow
def test_trials_share_what_they_can_and_wait_for_no_other(kubeflow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer = json.loads(submit("cascade-rcnn-regrouping", REPOSITORY, "--seeds=2"))
    assert answer["results"] == "s3://pipeline/studies/cascade-rcnn-regrouping"
    [run] = kubeflow["runs"]
    spec = run["pipeline_spec"]["pipeline_spec"]
    tasks = spec["root"]["dag"]["tasks"]
    trials = {name: task for name, task in tasks.items() if name.startswith("trial-cascade")}
    assert len(trials) == 4
    for task in trials.values():
        assert "accept" in task["dependentTasks"]
        assert trials.keys().isdisjoint(task["dependentTasks"])
    steps = [name.partition("-")[0] for name in tasks]
    assert [steps.count(step) for step in ("ingest", "augment", "cluster")] == [1, 1, 2]
    assert not any("register" in name for name in spec["components"])
    resources = run["pipeline_spec"]["platform_spec"]["platforms"]["kubernetes"]["deploymentSpec"]
    assert resources["executors"].keys() == spec["deploymentSpec"]["executors"].keys()


def test_a_setting_that_pods_would_ignore_is_refused(kubeflow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=r"would ignore `train\.weights`"):
        submit("capsnet", REPOSITORY, "--set=train.weights=mine")
    assert not kubeflow["runs"]


@pytest.mark.servers
@pytest.mark.parametrize("pushed", [["--no-train"]], indirect=True)
def test_a_study_runs_to_its_page(stack, pushed, params, tmp_path, monkeypatch):
    for key, value in stack.pod_env().items():
        monkeypatch.setenv(key, value)
    monkeypatch.setattr(pods, "STEP_RETRIES", 0)
    local.init(local.SubprocessRunner(use_venv=False), str(tmp_path), enable_caching=True)
    variants = {
        "{{$.one}}": {"method": "capsnet"},
        "two": {"method": "capsnet", "set": {"capsnet.routing_passes": 2}},
    }
    study = Study(title="{{$.title}}", measure="map10", seeds=[5], variants=variants)
    flags = TINY | {"capsnet.overlap": 0}
    request = Request(name="passes", study=study, preset={}, flags=flags)
    on_cpu = {"kubeflow.train.gpus": 0, "kubeflow.train.retries": 0, "kubeflow.train.cpus": 1}
    build_study(request, with_changes(params, on_cpu, ""))(repository=str(pushed.origin))

    def stored(name):
        found = s3_as(stack, "pipeline").get_object(Bucket="pipeline", Key=f"studies/passes/{name}")
        return found["Body"].read().decode()

    one, two, *_ = csv.DictReader(io.StringIO(stored("results.csv")))
    assert [(row["variant"], row["seeds"]) for row in (one, two)] == [
        (name, "1") for name in variants
    ]
    assert float(two["difference"]) == pytest.approx(
        float(two["seed_5"]) - float(one["seed_5"]), abs=1e-4
    )
    assert "<h1>{{$.title}}</h1>" in stored("report.html")
