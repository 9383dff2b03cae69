import csv

import pytest
from scoring_helpers import ELSEWHERE, SPOT, result

from weftscan.evaluation.scores import Scores
from weftscan.evaluation.scoring import score_split
from weftscan.studies.definition import Study
from weftscan.studies.records import Outcome
from weftscan.studies.report import PAGE, TABLE, Results
from weftscan.studies.trials import plan_trials
from weftscan.training.record import TrainingRecord

IMAGES = 40
ODD = '=HYPERLINK("<img src=x>")'
# How many of the defects each variant finds under each seed. None has not finished.
FOUND = {"plain": (20, 22, 21), "better": (34, 36, 35), ODD: (23, 20, None), "broken": (None,) * 3}
STUDY = {
    "title": "Passes <b>",
    "measure": "recall",
    "published": {"source": "Ding et al.", "data": "a private set", "measure": "recall"},
    "variants": {
        name: {"method": "capsnet", "set": {"capsnet.routing_passes": number}, "published": theirs}
        for number, (name, theirs) in enumerate(zip(FOUND, (0.85, 0.9, None, None), strict=True), 1)
    },
}


def outcome(found, params):
    results = [
        result([SPOT], found=[[*(SPOT if n < found else ELSEWHERE), 0.9, 0]], name=str(n))
        for n in range(IMAGES)
    ]
    settings = params.evaluate.model_copy(update={"bootstrap_draws": 60})
    split = score_split(results, ["dark", "unknown"], 0.5, settings, 0)
    about = {"method": "capsnet", "bundle_id": "", "runtime": "", "megapixels_per_second": 1}
    scores = Scores(**about, synthetic=True, match_iou=0.5, splits={"val": split, "test": split})
    return Outcome(scores, split.draws, TrainingRecord(steps=9, done=9, hardware="cpu"))


@pytest.fixture(scope="module")
def written(params, tmp_path_factory):
    study, folder = Study.model_validate(STUDY), tmp_path_factory.mktemp("study")
    trials = [(str(trial), trial) for trial in plan_trials(study, "", params, {})]
    counts = {key: FOUND[trial.variant][trial.seed] for key, trial in trials}
    outcomes = {key: outcome(count, params) for key, count in counts.items() if count}
    Results(study, "cloth", trials, outcomes, {"broken, seed 0": "Out of <memory>"}).write(folder)
    return folder


def test_the_csv_pairs_the_seeds_that_have_finished(written):
    with (written / TABLE).open() as file:
        plain, better, odd, broken, *others = csv.DictReader(file)
    assert (plain["mean"], plain["seed_1"], plain["difference"]) == ("0.525", "0.55", "")
    assert (better["difference"], better["verdict"]) == ("0.35", "higher")
    assert (better["published"], better["published_difference"]) == ("0.9", "0.05")
    assert (odd["seeds"], odd["difference"], odd["verdict"]) == ("2", "0.0125", "within noise")
    assert odd["variant"] == f"'{ODD}"
    assert (broken["seeds"], broken["mean"], broken["synthetic"]) == ("0", "", "true")
    assert {row["published"] for row in others} == {""}  # they are of the first measure alone


def test_the_page_says_what_its_figures_can_bear(written, open_page):
    page = open_page(written / PAGE)
    rows = page.locator("#results tbody tr").all_inner_texts()
    assert "higher" in rows[1]
    assert rows[2].startswith(ODD)
    assert "within noise" in rows[2]
    text = page.inner_text("body")
    for said in ("Passes <b>", "synthetic cloth", "from other data", "4 of the 12 trials have not"):
        assert said in text
    assert "failed. Out of <memory>" in text
    assert "capsnet.routing_passes=3" in text
