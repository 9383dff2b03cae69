"""`run --no-train`, which only records what a cluster is to train on."""

from helpers import write_text

from weftscan.loading.registered import _own_name
from weftscan.workspace.layout import Workspace
from weftscan.workspace.pipeline import run_pipeline


def test_it_runs_no_stage_and_needs_neither_a_gpu_nor_weights(workspace, month):
    workspace.set_stage("exit 1")
    changes = {"train.device": "cuda", "train.weights": "nowhere"}
    run_pipeline(Workspace(workspace.root), [month("may")], changes, train=False)
    assert "nfiles: 12" in workspace.git("show", "HEAD:versioned-data.dvc")


def test_after_real_cloth_commands_no_longer_mean_the_samples_model(workspace, month):
    own, generated = Workspace(workspace.root), month("generated")
    write_text(generated / "SYNTHETIC.txt", "")
    run_pipeline(own, [generated], {}, train=False)
    write_text(own.outputs / "dataset/dataset.json", '{"synthetic": true}')  # as `ingest` would
    assert _own_name(own) == "weftscan-sample"
    run_pipeline(own, [month("may")], {}, train=False)
    assert _own_name(own) == "weftscan"
