"""The whole product on generated cloth, with real DVC, git, MLflow and a browser."""

import csv
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from helpers import CHECKOUT, call, json_lines, snapshot, write_text
from mlflow import MlflowClient
from servers import free_port

import weftscan
from weftscan.data.synthetic.defects import photograph
from weftscan.evaluation.pixels import dice
from weftscan.inference.bundle import GRAPH, INT8_GRAPH
from weftscan.inference.runtime import OpenVinoRuntime
from weftscan.params import read_yaml
from weftscan.steps.sample import sample

pytestmark = pytest.mark.slow
HOSTILE = "<b>破洞</b> $x^$"


class Run:
    def __init__(self, root):
        self.data, self.root = root / "my cloth", root / "work space"
        sample(self.data, 60, seed=1)
        (self.data / "SYNTHETIC.txt").unlink()  # so that it is treated as a user's data
        names = self.data / "classes.txt"
        names.write_text(names.read_text().replace("hole", HOSTILE), "utf-8")
        self.data_before = snapshot(self.data)
        self.first = self.weftscan("run", self.data, "--set", "train.steps=130")

    def weftscan(self, *arguments, **options):
        return call("weftscan", *arguments, "--workspace", self.root, **options)

    def copy_to(self, root):
        twin = object.__new__(Run)
        twin.data = shutil.copytree(self.data, root / "data")
        twin.root = shutil.copytree(self.root, root / "copy", symlinks=True)
        return twin

    def dvc(self, *arguments):
        return call("dvc", *arguments, cwd=self.root).stdout

    def rerun_stages(self):
        return set(re.findall(r"Running stage '(.*)'", self.dvc("repro")))

    @property
    def client(self):
        uri = f"sqlite:///{self.root}/mlflow.db"
        return MlflowClient(uri, uri)

    def runs(self):
        return self.client.search_runs(
            [self.client.get_experiment_by_name("weftscan").experiment_id]
        )

    def aliases(self):
        return {
            row["version"]: row["aliases"] for row in json.loads(self.weftscan("models").stdout)
        }


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("pipeline"))


def test_a_run_learns_and_says_what_next(run):
    [result] = json_lines(run.first)
    assert (result["name"], result["version"], result["champion"]) == ("weftscan", 1, 1)
    assert result["test"]["image_auroc"] > 0.9
    assert not result["drawn"]
    for words in (
        f"Styles: {', '.join(result['styles'])}",
        "Defective images flagged",
        "now uses version 1",
        "report.html",
        "weftscan predict",
    ):
        assert words in run.first.stderr
    assert snapshot(run.data) == run.data_before


def test_a_second_repro_retrains_and_registers_nothing(run):
    assert run.rerun_stages() <= {"sample", "register"}
    assert (run.aliases(), len(run.runs())) == ({1: ["champion"]}, 2)
    assert "val.map50" in run.dvc("metrics", "show")
    run.dvc("plots", "show")
    assert "precision-recall" in (run.root / "dvc_plots/index.html").read_text()


def test_with_mlflow_down_the_same_command_finishes_the_job_later(run, tmp_path):
    run = run.copy_to(tmp_path)
    (run.root / "mlflow.db").unlink()
    down = os.environ | {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{free_port()}"}
    quickly = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
    assert "trained models are kept" in run.weftscan("run", status=2, env=down | quickly).stderr
    assert "train weftnet" not in run.weftscan("run").stderr
    assert run.aliases() == {1: ["champion"]}


def test_mlflow_knows_where_the_model_came_from(run):
    child, parent = sorted(run.runs(), key=lambda found: found.info.run_name != "weftnet")
    assert child.data.tags["mlflow.parentRunId"] == parent.info.run_id
    data_hash = read_yaml(run.root / "versioned-data.dvc")["outs"][0]["md5"]
    assert parent.data.tags["data.dvc_hash"] == data_hash
    shown = ["git", "show", f"{parent.data.tags['mlflow.source.git.commit']}:versioned-data.dvc"]
    assert data_hash in subprocess.check_output(shown, cwd=run.root, text=True)
    assert parent.data.params["train.steps"] == child.data.params["steps"] == "130"
    assert len(run.client.get_metric_history(child.info.run_id, "train/loss")) == 7
    assert "report.html" in [file.path for file in run.client.list_artifacts(parent.info.run_id)]


def test_every_interface_gives_the_same_result(run):
    image = run.data / "images/0001.jpg"
    [line] = json_lines(run.weftscan("predict", image))
    assert list(line) == ["image", "width", "height", "defective", "score", "defects", "style"]
    assert line["defects"]
    for reference in ("weftnet", 1, "models:/weftscan@champion", "models:/weftscan/1"):
        assert weftscan.load(reference, workspace=run.root).predict(image).to_dict() == line
    script = (
        "import json, sys, mlflow, pandas;"
        "model = mlflow.pyfunc.load_model('models:/weftscan@champion');"
        "images = pandas.DataFrame({'image': [open(sys.argv[1], 'rb').read()]});"
        "print(json.dumps(model.predict(images)))"
    )
    moved = run.root.rename(run.root.with_name("moved"))  # plain MLflow must still find the model
    try:
        served = call("python", "-c", script, image, cwd=moved)
    finally:
        moved.rename(run.root)
    assert json_lines(served) == [[line | {"image": None}]]


def test_a_bundle_predicts_without_torch_mlflow_or_telemetry(run):
    script = (
        "import sys, weftscan; weftscan.load(sys.argv[1], device='cpu').predict(sys.argv[2]);"
        "print({'torch', 'mlflow', 'dvc', 'openvino_telemetry'} & set(sys.modules))"
    )
    bundle, image = run.root / "outputs/evaluated/weftnet/bundle", run.data / "images/0001.jpg"
    assert call("python", "-c", script, bundle, image).stdout == "set()\n"
    for _ in range(2):  # the first fetches it
        second = call("python", "-c", script, "champion", image, cwd=run.root)
    assert second.stdout == "set()\n"


def test_the_int8_graph_agrees_with_the_float_one_at_every_size(run):
    trained = run.root / "outputs/trained/weftnet"
    floating, int8 = (OpenVinoRuntime(trained / name, True) for name in (GRAPH, INT8_GRAPH))
    for height, width in ((256, 320), (96, 1024), (256, 320)):
        tile = photograph(height, width, [0, 3], np.random.default_rng(0)).pixels
        expected, actual = floating.look(tile), int8.look(tile)
        assert actual.candidates.top_score == pytest.approx(expected.candidates.top_score, abs=0.05)
        assert dice(actual.mask > 0.5, expected.mask > 0.5) > 0.9
        assert dice(int8.run(tile).mask > 0.5, floating.run(tile).mask > 0.5) > 0.8


def test_a_size_of_tile_gets_the_same_numbers_from_its_own_graph_as_from_the_shared_one(run):
    graph = run.root / "outputs/trained/weftnet" / INT8_GRAPH
    own, shared = OpenVinoRuntime(graph, True), OpenVinoRuntime(graph, True)
    first, tile = (photograph(h, 640, [0], np.random.default_rng(0)).pixels for h in (64, 448))
    shared.run(first), shared.look(first)
    assert np.array_equal(own.run(tile).features, shared.run(tile).features)
    assert np.array_equal(own.look(tile).mask, shared.look(tile).mask)
    assert len(shared._scan._by_shape) == len(shared._look._by_shape) == 1


def test_a_cpu_without_bf16_or_vnni_gives_the_same_verdicts(run):
    limits = dict.fromkeys(("OV_CPU_MAX_ISA", "ONEDNN_MAX_CPU_ISA"), "AVX2")  # choices, and kernels
    older = os.environ | limits | {"XDG_CACHE_HOME": str(run.root / ".cache")}
    here, there = (
        json_lines(run.weftscan("predict", run.data / "images", env=env)) for env in (None, older)
    )
    assert [line["defective"] for line in here] == [line["defective"] for line in there]
    moved = [abs(one["score"] - other["score"]) for one, other in zip(here, there, strict=True)]
    assert np.quantile(moved, 0.9) < 0.05


def test_a_generated_roll_from_frames_to_its_reviewed_grade(run, tmp_path):
    call("weftscan", "sample", "--frames=8", "--out", tmp_path / "frames")
    [result] = json_lines(
        run.weftscan("roll", tmp_path / "frames", "--mm-per-px=0.5", "--out", tmp_path / "out")
    )
    [truth] = csv.DictReader((tmp_path / "frames/truth.csv").read_text().splitlines())
    rows = csv.DictReader((tmp_path / "out/defects.csv").read_text("utf-8").splitlines())
    [found] = (row for row in rows if abs(2 * float(row["x_mm"]) - float(truth["x1"])) < 50)
    assert float(truth["y1"]) < 512 < float(truth["y2"])  # across a seam
    place = [2 * float(found[key]) for key in ("x_mm", "y_mm")]
    assert place == pytest.approx([float(truth["x1"]), float(truth["y1"])], abs=2)
    assert "weftscan version 1" in (tmp_path / "out/report.html").read_text("utf-8")
    size = ("--length-m=1.024", "--width-mm=512")
    assert json_lines(run.weftscan("grade", tmp_path / "out/defects.csv", *size)) == [result]


def test_one_unreadable_file_does_not_stop_the_rest(run, tmp_path):
    write_text(tmp_path / "broken.jpg", "not an image")
    done = run.weftscan("predict", tmp_path, run.data / "images", "--model", "weftnet", status=1)
    assert len(json_lines(done)) == 60
    assert "broken.jpg" in done.stderr


def test_the_report_stands_alone_and_keeps_names_as_text(run, open_page):
    page = open_page(run.root / "outputs/registration/report.html")
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert HOSTILE in page.locator("table.confusion").first.inner_text()
    assert "Version 1 of weftscan is the champion" in page.locator(".decision").inner_text()
    assert len(widths) >= 3
    assert all(widths)


def test_changes_rerun_what_depends_on_them_in_a_moved_workspace(run, tmp_path):
    run = run.copy_to(tmp_path)
    code = run.root / ".weftscan/code"
    package = code.resolve()
    code.unlink()
    code.symlink_to(shutil.copytree(package, tmp_path / "code"))
    assert run.rerun_stages() <= {"sample", "register"}

    params = run.root / "params.yaml"
    params.write_text(
        re.sub(r"teacher: \S+", "teacher: null", params.read_text())
        .replace("steps: 130", "steps: 5")
        .replace("width: 64", "width: 32")
        .replace("promotion: auto", "promotion: manual")
    )
    assert run.rerun_stages() == {"train@weftnet", "evaluate@weftnet", "compare", "register"}
    assert run.aliases() == {1: ["champion"], 2: ["challenger"]}
    assert str(tmp_path) in run.client.get_model_version("weftscan", "2").source

    write_text(code / "reports/templates/page.css", "")
    write_text(code / "training/__pycache__/loop.pyc", "")
    assert run.rerun_stages() == {"compare", "register"}

    run.weftscan("promote", 2)
    assert run.aliases() == {1: [], 2: ["champion"]}
    assert weftscan.load(workspace=run.root).bundle.settings["width"] == 32
    run.weftscan("rollback")
    assert weftscan.load(workspace=run.root).bundle.settings["width"] == 64

    splits = run.root / "outputs/dataset/splits.csv"
    before = set(splits.read_text().splitlines())
    sample(tmp_path / "more", 75, seed=1)
    for part in ("images", "masks"):
        shutil.copytree(tmp_path / "more" / part, run.data / part, dirs_exist_ok=True)
    assert json_lines(run.weftscan("run", run.data))[0]["version"] == 3
    assert before < set(splits.read_text().splitlines())

    write_text(run.root / "versioned-data/mine.txt", "only here")
    assert "overwrite" in run.weftscan("run", run.data, status=2).stderr


def test_from_a_wheel_a_poor_toy_is_no_champion_until_promoted(tmp_path):
    call("python", "-m", "build", "--outdir", tmp_path, CHECKOUT)
    call("pip", "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    (tmp_path / "work").mkdir()
    options = {"cwd": tmp_path / "work", "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    settings = ["--set", "train.steps=2", "--set", "sample.images=45", "--set", "register.floor=1"]
    done = call("weftscan", "run", *settings, "--set", "weftnet.teacher=null", **options)
    assert (tmp_path / "work/.weftscan/code").resolve() == tmp_path / "site/weftscan"
    assert json_lines(done)[0].items() >= {"name": "weftscan-sample", "champion": None}.items()
    assert "synthetic" in (tmp_path / "work/outputs/comparison/report.html").read_text()

    predict = ["predict", "outputs/sample/images/0000.jpg"]
    assert "weftscan promote 1" in call("weftscan", *predict, status=2, **options).stderr
    call("weftscan", "promote", 1, **options)
    assert json_lines(call("weftscan", *predict, **options))[0]["width"] == 320
