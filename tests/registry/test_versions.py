"""Adding, listing and fetching versions, in a real registry."""

import json

import pytest
from bundles import write_dummy_bundle
from helpers import cloth
from typer.testing import CliRunner

from weftscan import UserError
from weftscan.cli import models
from weftscan.cli.app import app
from weftscan.evaluation.scores import Scores, SplitScores
from weftscan.inference.bundle import Bundle
from weftscan.inference.identity import bundle_id
from weftscan.inference.styles import Style
from weftscan.registry.store import Store
from weftscan.registry.versions import BUNDLE_PART, RegisteredModel

STYLES = ["twill, navy", "[red]平纹"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("registry")


@pytest.fixture(scope="module")
def model(root):
    """Version 1 was scored on boxes, and version 2 on drawn defects, with no box measures."""
    with Store.of(root).connect() as client:
        model = RegisteredModel(client, "weftscan")
        experiment = client.create_experiment("weftscan", (root / "mlartifacts").as_uri())
        for styles, measures in (([], {"map50": 0.0}), (STYLES, {"map50": None, "found_ap": 0.75})):
            run = client.create_run(experiment).info.run_id
            folder = write_dummy_bundle(root / run / BUNDLE_PART)
            bundle = Bundle.load(folder)
            bundle.styles = dict.fromkeys(styles, Style.of([cloth(128, 128)[..., None]]))
            bundle.save(folder)
            validation = SplitScores.model_construct(measures=measures, drawn=bool(styles))
            scores = Scores.model_construct(
                method="m", bundle_id=bundle_id(folder), synthetic=False, splits={"val": validation}
            )
            model.add(run, root / run, scores)
        yield model


def list_models(root):
    return CliRunner().invoke(app, ["models", f"--workspace={root}"], env={"COLUMNS": "200"}).stdout


def test_the_listing_has_styles_and_only_the_measures_that_are_known(model, root):
    boxed, drawn = json.loads(list_models(root))
    assert (boxed["styles"], boxed["drawn"], boxed["val_map50"]) == ([], False, 0)
    assert (drawn["styles"], drawn["drawn"], drawn["val_found_ap"]) == (STYLES, True, 0.75)
    assert "val_map50" not in drawn


def test_the_table_says_which_scores_come_from_drawn_defects(model, root, monkeypatch):
    monkeypatch.setattr(models, "wants_json", lambda flag: False)
    _, boxed, drawn, remark = list_models(root).splitlines()
    assert boxed.split()[-2:] == ["mAP50", "0.00"]
    assert "twill, navy, [red]平纹  found AP 0.75" in drawn
    assert remark.strip() == "(drawn defects)"


def test_a_version_whose_graph_was_changed_is_not_fetched(model, root, tmp_path):
    version = model.find("1")
    assert bundle_id(model.fetch(version, tmp_path / "before")) == version.tags["bundle"]
    [graph] = (root / "mlartifacts" / version.run_id).rglob("model.int8.onnx")
    graph.write_text("another graph")
    with pytest.raises(UserError, match="not the model that was registered"):
        model.fetch(version, tmp_path / "after")
