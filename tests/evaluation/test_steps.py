"""`evaluate`, `compare` and `register` on each kind of labels, with stand-in networks."""

import json
import re

import pytest
from helpers import DarkPatches, write_text
from scoring_helpers import defective, good, model, write_dataset

from weftscan.evaluation.gate import reaches_floor
from weftscan.inference.bundle import GRAPH, INT8_GRAPH, WEIGHTS, Bundle
from weftscan.inference.detector import Detector
from weftscan.registry.store import Store
from weftscan.steps.compare import compare
from weftscan.steps.evaluate import evaluate
from weftscan.steps.register import register
from weftscan.training.record import TrainingRecord


class Rounded(DarkPatches):
    """An int8 twin that loses every candidate below a score."""

    def __init__(self, lowest):
        super().__init__(gives_mask=True)
        self.lowest = lowest

    def run(self, tile):
        exact = super().run(tile)
        return exact._replace(candidates=exact.candidates.above(self.lowest))


def in_every_split(make, *arguments, **fields):
    splits = ("train", "val", "test")
    return [picture for split in splits for picture in make(*arguments, split=split, **fields)]


def drawn(levels):
    return [
        p
        for split in ("val", "test")
        for p in defective(levels, "outlined", None, split, drawn=True)
    ]


def text_of(page):
    return " ".join(re.sub(r"<[^>]*>", " ", page.read_text("utf-8")).split())


@pytest.fixture
def steps(monkeypatch, params):
    """Runs `evaluate` and `compare` in a folder, and gives the scores and the leaderboard."""

    def open_bundle(folder, *_, **__):
        return Detector(Bundle.load(folder).as_float(), DarkPatches(gives_mask=True))

    monkeypatch.setattr("weftscan.steps.evaluate.open_bundle", open_bundle)
    monkeypatch.setattr("weftscan.steps.register.open_bundle", open_bundle)

    def run(root, pictures, classes=("dark",), int8=None):
        root.mkdir(exist_ok=True)
        dataset, trained = write_dataset(root / "dataset", pictures, classes), root / "trained"
        bundle = model(0.5, classes=classes, gives_mask=True).bundle
        bundle.thresholds, bundle.data.fingerprint = None, dataset.info.fingerprint
        bundle.data.trained_on = [record.sha256[:16] for record in dataset.split("train")]
        bundle.save(trained)
        TrainingRecord(steps=1).save(trained)
        for name in (WEIGHTS, GRAPH, "more/of.it"):
            write_text(trained / name, name)
        if int8:
            write_text(trained / INT8_GRAPH, "")
            monkeypatch.setattr("weftscan.steps.evaluate.OpenVinoRuntime", lambda *_, **__: int8)
        settings = params.evaluate.model_copy(update={"bootstrap_draws": 20})
        scores = evaluate(trained, dataset.folder, root / "evaluated", settings, 0)
        board = compare([root / "evaluated"], dataset.folder, root / "comparison", params.compare)
        return scores, board

    return run


@pytest.mark.parametrize(("lowest", "is_used"), [(0.1, True), (0.85, False)])
def test_int8_is_refused_if_validation_loses_by_it(steps, tmp_path, capsys, lowest, is_used):
    pictures = in_every_split(defective, [0, 0, 0, 10, 10]) + in_every_split(good, 5, 55)
    steps(tmp_path, pictures, int8=Rounded(lowest))
    bundle = tmp_path / "evaluated/bundle"
    assert Bundle.load(bundle).runs_int8 == (bundle / INT8_GRAPH).exists() == is_used
    assert ("int8 is not used" in capsys.readouterr().err) != is_used
    assert (bundle / "more/of.it").exists()
    assert not (bundle / TrainingRecord.FILE).exists()
    assert list(Bundle.load(bundle).styles) == ["default"]


GOOD = in_every_split(good, 12)
KINDS = {
    "good cloth alone": (GOOD + drawn([0, 10, 55]), [], "found_ap", "2 of 3 defects drawn on good"),
    "verdicts": (
        GOOD + in_every_split(defective, [0, 0, 0, 0, 55], "defective", verdict_label=0),
        ["dark"],
        "found_ap",
        "names the class of the image&#39;s folder in 4 of 5 images",
    ),
    "boxes alone": (
        in_every_split(defective, [0] * 5),
        ["dark"],
        "tianchi",
        "estimated 0% of good images: 0 of 5 with their defects patched over",
    ),
    "a mix": (
        GOOD
        + in_every_split(defective, [0] * 4, "outlined")
        + in_every_split(defective, [0], "boxed", style="twill")
        + in_every_split(defective, [0], "defective"),
        ["dark"],
        "tianchi",
        "Mean Dice 1.000",
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_defaults_suit_every_kind_of_labels(steps, params, tmp_path, kind):
    pictures, classes, measure, words = KINDS[kind]
    scores, board = steps(tmp_path, pictures, classes)
    page = text_of(tmp_path / "comparison/report.html")
    assert board.measure == measure
    assert reaches_floor(scores, params.registration.floor).passed
    assert words in page
    is_drawn = kind == "good cloth alone"
    metrics = json.loads((tmp_path / "evaluated/metrics.json").read_text())
    assert board.drawn == metrics["drawn"] == ("marked as drawn" in page) == is_drawn
    assert metrics["test"]["good_flagged"] == 0


@pytest.mark.parametrize(("good_spot", "defect_spot"), [(None, 55), (0, 0)])
def test_a_model_that_flags_nothing_or_everything_misses_the_floor(
    steps, params, tmp_path, good_spot, defect_spot
):
    verdicts = in_every_split(defective, [defect_spot] * 5, "defective")
    scores, _ = steps(tmp_path, in_every_split(good, 10, good_spot) + verdicts, [])
    assert not reaches_floor(scores, params.registration.floor).passed


def test_the_report_shows_the_suspects_of_every_split(steps, tmp_path):
    hidden = good(1, 5, "train", presumed=True, name="<b>.png") + good(1, 20, presumed=True)
    steps(tmp_path, in_every_split(good, 12, presumed=True) + hidden + drawn([0, 0]), [])
    page = text_of(tmp_path / "comparison/report.html")
    assert re.search(r"Suspects: 2 flagged .*? 0.85, training &lt;b&gt;.png .*? 0.70, test", page)
    assert "False alarms: none" in page


def test_suspects_beyond_the_gallery_are_listed(steps, tmp_path):
    steps(tmp_path, GOOD + good(13, 5, "train", presumed=True) + drawn([0]), [])
    assert "Also flagged: 48" in text_of(tmp_path / "comparison/report.html")


def test_the_report_says_which_styles_were_scored_on_drawn_defects(steps, tmp_path):
    twill = defective([0, 55], "outlined", drawn=True, style="twill") + good(1, style="twill")
    steps(tmp_path, GOOD + in_every_split(defective, [0] * 5) + twill)
    page = text_of(tmp_path / "comparison/report.html")
    assert "it finds 5 of 5 defects (100%)" in page
    assert "tested on drawn ones only: twill" in page
    assert re.search(r"twill 1 of 2 \(.*?\), drawn", page)
    assert "Misses: none" in page


@pytest.mark.slow
def test_a_weekly_change_is_promoted_and_other_cloth_waits(steps, params, tmp_path):
    store = Store.of(tmp_path)
    gate = params.registration.gate.model_copy(update={"draws": 20})
    settings = params.registration.model_copy(update={"gate": gate})

    def run(name, pictures):
        root = tmp_path / name
        steps(root, pictures, [])
        paths = root / "comparison", [root / "evaluated"], root / "dataset", root / "registration"
        return register(*paths, store, settings, 0, params={}, provenance={})

    may = drawn([0] * 6) + GOOD
    assert run("may", may).champion == 1
    assert run("june", may[:-2] + good(9, split="train", pitch=6)).champion == 2
    other = run("other", drawn([0] * 6) + in_every_split(good, 12, pitch=16))
    assert (other.version, other.champion) == (3, 2)
    assert "waits for a person" in other.decision
    assert "10 of the champion's 10 test images are gone" in other.reasons[0]
    with store.connect() as client:
        version = client.get_model_version(other.name, "1")
        assert version.tags["drawn"] == client.get_run(version.run_id).data.tags["drawn"] == "true"
