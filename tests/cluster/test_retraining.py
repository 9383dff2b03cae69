"""Weeks in the life of the real pipeline, under kfp.local and against real servers. In order."""

import base64
import csv
import html
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from zipfile import ZipFile

import pytest
import requests
from helpers import BIN, call, cloth, json_lines, snapshot, write_text
from kfp import local
from learning_helpers import CANVAS, DENIM, write_swatches
from reviewing import review
from servers import INGRESS, answers, free_port, running, s3_as

from pipelines import pods
from pipelines.retraining import build_pipeline
from weftscan.common.files import LEARNED_STYLES
from weftscan.data.dataset import Dataset
from weftscan.data.history import HISTORY
from weftscan.formats.corrections import teaching_files
from weftscan.inference.bundle import Bundle
from weftscan.steps.sample import sample
from weftscan.workspace.edits import EditedParams

pytestmark = pytest.mark.servers
ON_CPU = {"kubeflow.train.gpus": 0, "kubeflow.train.retries": 0, "kubeflow.train.cpus": 1}


class Cluster:
    def __init__(self, root, pushed):
        self.root, self.pushed = root, pushed

    def run(self, changes=None):
        """Gives the tasks that ran, as opposed to coming from the cache."""
        params = EditedParams(None, ON_CPU | (changes or {})).params
        before = set(self.root.glob("*/*/executor_output.json"))
        build_pipeline(params, "methods" in (changes or {}))(repository=str(self.pushed.origin))
        return {
            file.parent.name for file in set(self.root.glob("*/*/executor_output.json")) - before
        }

    def latest(self, path):
        return max(self.root.glob(f"*/{path}"), key=lambda file: file.stat().st_mtime)

    def splits(self):
        with self.latest("ingest/dataset/splits.csv").open() as file:
            return {row["image"]: row["split"] for row in csv.DictReader(file)}

    def versions(self):
        return {row["version"]: row for row in json.loads(self.pushed.weftscan("models").stdout)}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, stack, pushed):
    root = tmp_path_factory.mktemp("cluster")
    with pytest.MonkeyPatch.context() as patch:
        for key, value in stack.pod_env().items():
            patch.setenv(key, value)
        patch.setattr(pods, "STEP_RETRIES", 0)
        local.init(local.SubprocessRunner(use_venv=False), str(root), enable_caching=True)
        yield Cluster(root, pushed)


def test_a_fresh_clone_gets_the_data_and_the_models(pushed, tmp_path):
    pushed.git("clone", pushed.origin, tmp_path)
    pushed.dvc("pull", cwd=tmp_path)
    for part in ("versioned-data/images", "outputs/evaluated/weftnet/bundle"):
        assert snapshot(tmp_path / part) == snapshot(pushed.root / part) != {}
    again = call("weftscan", "run", cwd=tmp_path).stderr
    assert "train weftnet" not in again
    assert "verify = True" in (tmp_path / ".dvc/config").read_text()


def test_the_first_run_makes_a_champion(cluster):
    cluster.run()
    [first] = cluster.versions().values()
    assert (first["aliases"], first["gate"]) == (["champion"], "promoted")


def test_an_edited_readme_retrains_and_registers_nothing(cluster, pushed):
    write_text(pushed.root / "README.md", "Our cloth.")
    pushed.push()
    assert cluster.run() == {"resolve", "register"}
    assert list(cluster.versions()) == [1]


def test_a_better_model_from_more_data_is_promoted(cluster, pushed):
    before = cluster.splits()
    sample(pushed.root.parent / "more", 90, seed=2)
    for part in ("images", "masks"):
        target = pushed.root / "versioned-data" / part
        shutil.copytree(pushed.root.parent / "more" / part, target, dirs_exist_ok=True)
    pushed.dvc("add", "versioned-data")
    pushed.git("rm", "split-history.csv")  # so that only the registered version knows the splits
    pushed.push({"train.steps": 130, "seed": 1})
    cluster.run()
    assert before.items() < cluster.splits().items()
    second = cluster.versions()[2]
    assert second["aliases"] == ["champion"]
    trained = Bundle.load(cluster.latest("train-weftnet/trained"))
    assert trained.data.started_from == "weftscan version 1"
    assert "no lower" not in second["reasons"][1]
    assert second["changes"][0]["who"].endswith("as pipeline")
    assert second["reasons"][0] in html.unescape(cluster.latest("register/report").read_text())


def test_the_served_champion_answers_as_predict_does(cluster, pushed):
    image, port = pushed.data / "images/0001.jpg", free_port()
    [expected] = json_lines(pushed.weftscan("predict", image))
    serve = ["models", "serve", "-m", "models:/weftscan@champion", "--env-manager=local"]
    url, env = f"http://127.0.0.1:{port}", pushed.env | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    with running([BIN / "mlflow", *serve, "--port", port], lambda: answers(f"{url}/ping"), env=env):
        body = {"dataframe_records": [{"image": base64.b64encode(image.read_bytes()).decode()}]}
        answer = requests.post(f"{url}/invocations", json=body).json()
    assert expected["defects"]
    assert answer == {"predictions": [expected | {"image": None}]}


def test_a_bad_model_is_refused_in_a_successful_run(cluster, pushed):
    pushed.push({"train.steps": 2})
    assert cluster.run().isdisjoint({"ingest", "augment", "cluster"})
    versions = cluster.versions()
    assert (versions[2]["aliases"], versions[3]["aliases"]) == (["champion"], ["challenger"])
    assert versions[3]["gate"] == "refused"


def test_a_rollback_restores_the_former_champion(cluster, pushed):
    pushed.weftscan("rollback", "--reason", "Too many stops on line 2")
    first = cluster.versions()[1]
    assert first["aliases"] == ["champion"]
    assert (
        first["changes"][-1].items() >= {"why": "Too many stops on line 2", "replaced": 2}.items()
    )


def test_a_method_without_its_gpu_fails_the_run_and_alone_is_redone(cluster, capfd):
    both = {"methods": ["weftnet", "capsnet"]}
    with pytest.raises(RuntimeError, match="train-capsnet"):
        cluster.run(both | {"kubeflow.by_method": {"capsnet": {"gpus": 1}}})
    assert "there is no usable GPU" in capfd.readouterr().out
    assert list(cluster.versions()) == [1, 2, 3]
    assert {task for task in cluster.run(both) if "train" in task} == {"train-capsnet"}


def test_a_learned_style_and_a_stations_download_are_trained_on(cluster, pushed, tmp_path):
    pushed.weftscan("learn", write_swatches(tmp_path / "denim", DENIM, range(8)), "--style=12 oz")
    slub, stamp = (100, 100, 140, 112), (100, 500, 120, 520)
    marks = [("slub", slub, "confirmed"), ("unknown", stamp, "rejected")]
    station = review(
        tmp_path / "s", "r1", cloth(700, 300, slub, stamp, pitch=DENIM), marks, "12 oz"
    )
    write_swatches(station / LEARNED_STYLES / "canvas", CANVAS, range(20, 28))
    with ZipFile(tmp_path / "download.zip", "w") as download:
        for name in teaching_files(station):
            download.write(station / name, name)
    before = cluster.splits()
    pushed.weftscan("run", tmp_path / "download.zip", "--no-train")
    pushed.push()
    cluster.run()

    there = Dataset(cluster.latest("ingest/dataset"))
    assert before.items() < cluster.splits().items()
    assert [(r.style, len(r.boxes)) for r in there.records if r.roll] == [
        ("12 oz", 1),
        ("12 oz", 0),
    ]
    history = shutil.copy(there.folder / HISTORY, tmp_path)
    pushed.weftscan("ingest", "versioned-data", "--history", history, "--out", tmp_path / "here")
    assert Dataset(tmp_path / "here").info == there.info
    assert Bundle.load(cluster.latest("evaluate-weftnet/evaluated/bundle")).styles.keys() > {
        "12 oz",
        "canvas",
    }
    *_, taught, trained = cluster.versions().values()
    assert taught["changes"][0]["action"] == "learn"
    assert "It knows every style that the champion knows." in trained["reasons"]


def test_a_corrupted_remote_object_stops_the_run(cluster, pushed, stack, capfd):
    before = cluster.versions()
    write_text(pushed.root / "versioned-data/note.txt", "new")
    pushed.dvc("add", "versioned-data")
    pushed.push()
    md5_of_new = "22/af645d1859cb5ca6da0c484f1f37ea"
    s3_as(stack, "engineer").put_object(
        Bucket="dvc", Key=f"cloth/files/md5/{md5_of_new}", Body=b"x"
    )
    with pytest.raises(RuntimeError, match="ingest"):
        cluster.run()
    assert "is corrupted: it is not note.txt" in capfd.readouterr().out
    assert cluster.versions() == before


def test_a_preempted_pod_resumes_from_s3(stack, prepared, tmp_path):
    inputs = [prepared.dataset, "--augmented", prepared.augmented, "--priors", prepared.priors]
    command = ["train", *inputs, "--set=train.steps=25", "--checkpoints=s3://pipeline/mine"]
    env, s3 = os.environ | stack.env("pipeline"), s3_as(stack, "pipeline")

    def checkpoints():
        return s3.list_objects_v2(Bucket="pipeline", Prefix="mine/weftnet").get("Contents", [])

    pod = subprocess.Popen([BIN / "weftscan", *command, "--out", tmp_path / "a"], env=env)
    while pod.poll() is None and not checkpoints():
        time.sleep(0.05)
    pod.kill()
    assert pod.wait() == -signal.SIGKILL
    assert "resuming" in call("weftscan", *command, "--out", tmp_path / "b", env=env).stderr
    assert Path(tmp_path, "b/model.onnx").exists()
    assert not checkpoints()


def test_mlflows_pages_work_only_from_a_named_origin(stack):
    login = stack.env("engineer")
    auth = login["MLFLOW_TRACKING_USERNAME"], login["MLFLOW_TRACKING_PASSWORD"]
    search = f"{stack.mlflow}/ajax-api/2.0/mlflow/experiments/search"
    for origin, status in ((INGRESS, 200), ("https://other.example", 403)):
        asked = requests.post(
            search, json={"max_results": 1}, auth=auth, headers={"Origin": origin}
        )
        assert asked.status_code == status


def test_each_login_has_only_its_own_rights(stack):
    search = f"{stack.mlflow}/api/2.0/mlflow/registered-models/search"
    assert requests.get(search).status_code == 401
    assert requests.get(f"{stack.s3}/dvc").status_code == 403
    s3 = s3_as(stack, "pipeline")
    for bucket in ("dvc", "mlflow"):
        with pytest.raises(s3.exceptions.ClientError, match="AccessDenied"):
            s3.put_object(Bucket=bucket, Key="a", Body=b"")
