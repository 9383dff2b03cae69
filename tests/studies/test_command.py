"""One study's life under the real command, with DVC's queue and MLflow. In order."""

import csv
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from helpers import BIN, call, snapshot, write_text
from mlflow import MlflowClient
from study_helpers import TINY, as_flags, write_tiny_cloth

from weftscan.registry.store import Store

pytestmark = pytest.mark.slow

STEPS = 100
STUDY = """
title: Passes
measure: map10
seeds: [0, 1]
variants:
  one: {method: capsnet}
"""
BROKEN = "  broken: {method: cascade-rcnn, set: {train.weights: empty}}\n"


class Place:
    def __init__(self, folder):
        self.root, self.data = folder / "布 #1", write_tiny_cloth(folder / "my ${cloth}")
        write_text(self.root / "params.yaml", "# weftscan\ncapsnet: {margin: 8}\n")
        write_text(self.root / "empty/resnet18.a1_in1k.safetensors", "")
        self.before = snapshot(self.root), snapshot(self.data)

    def arguments(self, name, text, *flags):
        write_text(file := self.root.with_name(f"{name}.yaml"), text)
        tiny = as_flags(TINY | {"train.steps": STEPS})
        return ["study", file, self.data, "--workspace", self.root, *tiny, *flags]

    def first_row(self, name):
        with (self.root / "studies" / name / "results.csv").open() as file:
            return next(csv.DictReader(file))


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return Place(tmp_path_factory.mktemp("study"))


def test_a_killed_study_leaves_a_page_and_no_process(place):
    checkpoints = place.root / ".weftscan/studies/checkpoints"
    with subprocess.Popen([BIN / "weftscan", *place.arguments("first", STUDY)]) as study:
        while not any(checkpoints.glob("*.safetensors")):
            assert study.poll() is None
            time.sleep(0.05)
        started = psutil.Process(study.pid).children(recursive=True)
        study.kill()
    assert psutil.wait_procs(started, 60)[1] == []
    assert place.first_row("first")["seeds"] == "0"


def end_the_workers(study, count):
    """End the queue's workers after their first trials, as a half-written message does."""
    while len(busy := children_running("exec-run")) < count:
        assert not study.done()
        time.sleep(0.2)
    workers = children_running("queue-worker")
    assert len(workers) == len(busy)
    for worker in workers:
        worker.terminate()


def children_running(command):
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [child] * (command in child.cmdline())
    return found


def test_it_resumes_side_by_side_and_a_failure_loses_nothing_else(place):
    arguments = place.arguments("first", STUDY + BROKEN, "--jobs=2")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(call, "weftscan", *arguments, status=1)
        end_the_workers(running, 2)
        done = running.result()
    assert "[one, seed 0] train capsnet: resuming" in done.stderr
    assert "ingest:" not in done.stderr
    answer = json.loads(done.stdout)
    assert [row["seeds"] for row in answer["variants"]] == [2, 0]
    assert ["doesn't hold the weights" in one["problem"] for one in answer["failed"]] == [True] * 2
    assert place.first_row("first")["seed_1"] != ""


def test_each_seed_is_a_run_of_its_own_and_nothing_is_registered(place):
    client = MlflowClient(*[Store.of(place.root).uri] * 2)
    experiment = client.get_experiment_by_name("weftscan-studies").experiment_id
    runs = sorted(client.search_runs([experiment]), key=lambda run: run.info.run_name)
    assert [run.info.run_name for run in runs] == ["one, seed 0", "one, seed 1"]
    assert [run.data.params["capsnet.margin"] for run in runs] == ["8.0"] * 2
    assert runs[0].data.metrics["train/loss"] != runs[1].data.metrics["train/loss"]
    assert not client.search_registered_models()


def test_another_study_trains_nothing_that_is_trained(place):
    other = "  stricter: {method: capsnet, set: {evaluate.match_iou: 0.7}}\n"
    text = STUDY.replace("one:", "renamed:") + other
    said = call("weftscan", *place.arguments("second", text, "--seeds=1")).stderr
    assert "1 of 2 trials to run" in said
    assert "[stricter, seed 0] evaluate capsnet" in said
    assert "train capsnet" not in said
    assert place.first_row("second")["seed_0"] == place.first_row("first")["seed_0"]


def test_the_workspace_and_the_data_are_as_they_were(place):
    added = {".weftscan", "studies", "mlflow.db", "mlartifacts"}
    kept = {name: one for name, one in snapshot(place.root).items() if name.parts[0] not in added}
    assert (kept, snapshot(place.data)) == place.before
