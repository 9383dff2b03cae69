"""Every shipped study, from its name to its page, in one workspace and at a tiny size."""

import csv
from contextlib import contextmanager
from functools import partial

import pytest
from study_helpers import SIDE, TINY, as_flags, write_tiny_cloth
from typer.testing import CliRunner

from weftscan.cli.app import app
from weftscan.common.files import md5_of
from weftscan.inference.bundle import WEIGHTS
from weftscan.methods.ca_efficientdet.settings import SIZES, Size
from weftscan.methods.cascade_rcnn import recipe as cascade
from weftscan.methods.wnet import recipe as wnet
from weftscan.steps.cluster import cluster
from weftscan.steps.evaluate import evaluate
from weftscan.steps.train import train
from weftscan.studies import local
from weftscan.studies.definition import load_study, shipped_studies
from weftscan.studies.experiments import Ended

pytestmark = pytest.mark.slow

FLAGS = as_flags(TINY | {"wnet.pretrained": False, "wnet.resnet": "test_resnet"})


class Trials:
    """Runs trials in this process, as imports take longer than they do. test_command has DVC's."""

    def __init__(self, folder):
        self.folder, self.by_weights = folder, {}

    @contextmanager
    def experiments(self, bench, _lock, trials, _jobs):
        yield (Ended(key, self._run(bench, trial)) for key, trial in trials.items())

    def _run(self, bench, trial):
        params = trial.params
        priors, trained, out = (self.folder / name for name in ("priors", "trained", "evaluated"))
        cluster(bench.dataset, priors, params.cluster, params.seed)
        train(
            trial.method,
            *(bench.dataset, bench.outputs / "augmented", priors, trained, self.folder / "saved"),
            method_settings=params.by_method[trial.method],
            settings=params.train,
            draw=params.augment.draw,
            seed=trial.seed,
        )
        self.by_weights.setdefault(md5_of(trained / WEIGHTS), []).append(trial.variant)
        evaluate(trained, bench.dataset, out, params.evaluate, params.seed)
        return out


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """With fewer layers and smaller tiles than settings allow. Exports cost most, by the layer."""
    trials = Trials(tmp_path_factory.mktemp("shipped"))
    write_tiny_cloth(trials.folder / "cloth")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local, "experiments", trials.experiments)
        patch.setattr(wnet, "timm_model", partial(wnet.timm_model, depths=[1] * 4, embed_dim=24))
        for recipe in (wnet, cascade):
            patch.setattr(recipe, "SMALLEST_TILE", SIDE)
        for name, size in SIZES.items():
            patch.setitem(SIZES, name, Size(SIZES["d0"].backbone, size.width // 4, 1, 1))
        yield trials


@pytest.mark.parametrize("name", shipped_studies())
def test_a_study_runs_to_its_page_and_each_variant_makes_a_difference(name, trials):
    data, workspace = trials.folder / "cloth", trials.folder / "workspace"
    arguments = ["study", name, str(data), f"--workspace={workspace}", "--seeds=1", *FLAGS]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0

    study, out = load_study(shipped_studies()[name]), workspace / "studies" / name
    with (out / "results.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["measure"] == study.measure]
    assert [(row["variant"], row["seeds"]) for row in rows] == [(n, "1") for n in study.variants]
    assert all(row["difference_low"] for row in rows[1:])
    assert (out / "report.html").read_text().count("1 steps") == len(study.variants)
    twins = [names for names in trials.by_weights.values() if len({*names} & {*study.variants}) > 1]
    assert twins == []
