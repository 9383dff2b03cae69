"""The steps from labelled images to an evaluated weftnet, as the accuracy benchmarks run them."""

from pathlib import Path

from weftscan.evaluation.scores import Scores
from weftscan.params import Params
from weftscan.steps.augment import augment
from weftscan.steps.cluster import cluster
from weftscan.steps.evaluate import evaluate
from weftscan.steps.ingest import ingest
from weftscan.steps.train import train
from weftscan.training.start import Start

HISTORY, BUNDLE = "splits.csv", "evaluated/bundle"


def train_and_score(
    data: list[Path], here: Path, params: Params, champion: Start | None = None
) -> Scores:
    """Work in the folder `here`, keeping the splits of its HISTORY if it has one."""
    inputs = dataset, augmented, priors = here / "dataset", here / "augmented", here / "priors"
    ingest(data, dataset, params.ingest, params.seed, here / HISTORY)
    augment(dataset, augmented, params.augment, params.seed)
    cluster(dataset, priors, params.cluster, params.seed)
    train(
        "weftnet",
        *inputs,
        here / "trained",
        here / "checkpoints",
        method_settings=params.by_method["weftnet"],
        settings=params.train,
        draw=params.augment.draw,
        seed=params.seed,
        champion=champion,
    )
    return evaluate(here / "trained", dataset, here / "evaluated", params.evaluate, params.seed)
