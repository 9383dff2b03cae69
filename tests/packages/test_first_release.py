"""What weftscan 0.1.0 stored opens in today's code, and gives the same verdicts.

That release's source is taken from git's history and run, on the cloth that it generates.
"""

import csv
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from helpers import CHECKOUT, call, json_lines, snapshot

import weftscan
from weftscan.data.dataset import Dataset
from weftscan.loading import bundles, gpu

pytestmark = pytest.mark.slow
RELEASE = "98f3bf8"
BUNDLE = "outputs/evaluated/weftnet/bundle"
DATASET = "outputs/dataset"
ROLL = ("roll", "../frames", "--mm-per-px=0.5", "--threshold=0.3")
LOAD_WITH_MLFLOW = """
import json, pathlib, sys
{first}
import mlflow.pyfunc, pandas

model = mlflow.pyfunc.load_model("models:/weftscan@champion")
images = [pathlib.Path(name).read_bytes() for name in sys.argv[1:]]
print(json.dumps(model.predict(pandas.DataFrame({{"image": images}}))))

import weftscan

print(json.dumps([weftscan.load().predict(image).to_dict() for image in images]))
print(json.dumps(weftscan.__file__))
"""


@dataclass
class Stored:
    """The release's workspace, beside its `data`, `frames` and `roll`, and what it printed."""

    workspace: Path
    predictions: list[dict]
    grade: dict

    def today(self, *arguments):
        return json_lines(call("weftscan", *arguments, cwd=self.workspace))

    @property
    def images(self):
        return [self.workspace / line["image"] for line in self.predictions]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    root = tmp_path_factory.mktemp("release")
    archive = ["git", "archive", "--output", root / "release.zip", RELEASE, "src"]
    subprocess.run(archive, cwd=CHECKOUT, check=True)
    shutil.unpack_archive(root / "release.zip", root)
    (workspace := root / "workspace").mkdir()

    def release(*arguments):
        # With a cache in common, today's code would run the graphs that the release compiled.
        env = os.environ | {"PYTHONPATH": str(root / "src"), "XDG_CACHE_HOME": str(root / "cache")}
        return json_lines(call("python", "-m", "weftscan", *arguments, cwd=workspace, env=env))

    release("sample", "--set=sample.images=60", "--out=../data")
    release("sample", "--frames=8", "--out=../frames")
    (root / "data/SYNTHETIC.txt").unlink()  # so that it is treated as a user's data
    release("run", "../data", "--set=train.steps=80", "--set=register.floor=0")
    assert (workspace / ".weftscan/code").resolve() == root / "src/weftscan"
    predictions = release("predict", "../data/images")
    assert {line["defective"] for line in predictions} == {True, False}
    [grade] = release(*ROLL, "--out=../roll")
    assert grade["points"] > 0
    shutil.rmtree(workspace / ".weftscan/models")  # today's code must fetch the champion itself
    return Stored(workspace, predictions, grade)


def verdicts(predictions):
    return [
        (line["defective"], [(defect["label"], defect["box"]) for defect in line["defects"]])
        for line in predictions
    ]


def same_grade(today, then):
    keys = ("points", "points_per_100_m2", "accepted", "length_m", "width_mm", "uninspected_m")
    return [today[key] for key in keys] == [then[key] for key in keys]


@pytest.mark.parametrize("reference", ["champion", "weftnet", BUNDLE])
def test_its_model_gives_the_same_verdicts(stored, reference):
    predictions = stored.today("predict", "../data/images", "--model", reference)
    assert verdicts(predictions) == verdicts(stored.predictions)
    scores = [line["score"] for line in stored.predictions]
    assert [line["score"] for line in predictions] == pytest.approx(scores, abs=1e-3)


def test_also_where_there_is_a_gpu_and_the_network_has_changed_since(stored, monkeypatch):
    monkeypatch.setattr(bundles, "use_cuda", lambda device: True)
    monkeypatch.setattr(gpu, "DEVICE", "cpu")
    detector = bundles.open_bundle(stored.workspace / BUNDLE, exact=True)
    monkeypatch.undo()
    graph = bundles.open_bundle(stored.workspace / BUNDLE, "cpu", exact=True)
    for image in stored.images[:8]:
        assert detector.predict(image).score == pytest.approx(graph.predict(image).score, abs=1e-3)


@pytest.mark.parametrize("first", ["", "import weftscan"], ids=["alone", "after weftscan"])
def test_its_mlflow_model_loads(stored, first):
    script = LOAD_WITH_MLFLOW.format(first=first)
    done = call("python", "-c", script, *stored.images[:8], cwd=stored.workspace)
    by_mlflow, by_weftscan, imported = json_lines(done)
    assert imported == weftscan.__file__
    assert verdicts(by_mlflow) == verdicts(by_weftscan) == verdicts(stored.predictions[:8])


def test_also_after_the_workspace_has_moved(stored):
    images = [image.resolve() for image in stored.images[:8]]
    moved = stored.workspace.rename(stored.workspace.with_name("moved"))
    shutil.rmtree(moved / ".weftscan/models", ignore_errors=True)
    try:
        done = call("python", "-c", LOAD_WITH_MLFLOW.format(first=""), *images, cwd=moved)
    finally:
        moved.rename(stored.workspace)
    by_mlflow, by_weftscan, _ = json_lines(done)
    assert verdicts(by_mlflow) == verdicts(by_weftscan) == verdicts(stored.predictions[:8])


def test_its_data_set_opens_whole(stored):
    folder = stored.workspace / DATASET
    dataset, summary = Dataset(folder), json.loads((folder / "summary.json").read_bytes())
    rows = csv.DictReader((folder / "splits.csv").read_text().splitlines())
    assert {r.name: r.split for r in dataset.records} == {r["image"]: r["split"] for r in rows}
    assert sum(record.is_good for record in dataset.records) == summary["good"]
    assert sum(len(record.boxes) for record in dataset.records) == sum(summary["defects"].values())
    for record in dataset.records:
        assert dataset.pixels(record).shape[:2] == (record.height, record.width)
        assert dataset.mask(record).any() != record.is_good


def test_its_roll_is_graded_the_same_from_its_list_and_from_its_frames(stored, tmp_path):
    roll = stored.workspace.parent / "roll"
    before = snapshot(roll)
    size = ("--length-m", stored.grade["length_m"], "--width-mm", stored.grade["width_mm"])
    [listed] = stored.today("grade", roll / "defects.csv", *size, "--out", tmp_path / "listed")
    assert same_grade(listed, stored.grade)
    report = (tmp_path / "listed/report.html").read_text("utf-8")
    assert "weftscan version 1" in report
    assert json.loads((roll / "inspection.json").read_bytes())["pictures"][0] in report
    assert snapshot(roll) == before

    stored.today("export", "--out", tmp_path / "model")
    [again] = stored.today(*ROLL, "--model", tmp_path / "model", "--out", tmp_path / "again")
    assert same_grade(again, stored.grade)


def test_a_further_run_keeps_the_splits_and_meets_its_champion(stored, tmp_path):
    workspace = shutil.copytree(stored.workspace, tmp_path / "workspace", symlinks=True)
    before = {record.name: record.split for record in Dataset(workspace / DATASET).records}
    call("weftscan", "run", "--set=train.steps=2", "--set=weftnet.int8=false", cwd=workspace)

    # A few of that release's checks repeat so exactly that they now count as twins.
    records = [record for record in Dataset(workspace / DATASET).records if not record.drawn]
    assert {record.name for record in records} == before.keys()
    assert len({record.group for record in records}) >= len(before) - 2
    for record in records:
        of_its_group = [before[twin.name] for twin in records if twin.group == record.group]
        assert record.split == max(of_its_group, key=["train", "val", "test"].index)
    [[old, new]] = json_lines(call("weftscan", "models", cwd=workspace))
    assert (old["styles"], new["against"]) == ([], 1)
    assert new["styles"]
    assert new["gate"] != "waiting"  # as it would be, had the champion's test images been lost
    champion = weftscan.load(1, workspace=workspace)
    predictions = [prediction.to_dict() for prediction in champion.predict_many(stored.images)]
    assert verdicts(predictions) == verdicts(stored.predictions)
