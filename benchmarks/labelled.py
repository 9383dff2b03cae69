"""The steps from labelled images to an evaluated model, as the benchmarks run them."""

from pathlib import Path

from weftscan.evaluation.scores import Scores
from weftscan.params import Params
from weftscan.steps.augment import augment
from weftscan.steps.cluster import cluster
from weftscan.steps.evaluate import evaluate
from weftscan.steps.ingest import ingest
from weftscan.steps.train import train
from weftscan.training.record import TrainingRecord
from weftscan.training.start import Start

HISTORY, BUNDLE = "splits.csv", "evaluated/bundle"


def prepare(data: list[Path], here: Path, params: Params) -> None:
    """Make what training reads in the folder `here`, keeping the splits of its HISTORY."""
    ingest(data, here / "dataset", params.ingest, params.seed, here / HISTORY)
    augment(here / "dataset", here / "augmented", params.augment, params.seed)
    cluster(here / "dataset", here / "priors", params.cluster, params.seed)


def train_method(
    method: str, prepared: Path, here: Path, params: Params, champion: Start | None = None
) -> TrainingRecord:
    return train(
        method,
        *(prepared / name for name in ("dataset", "augmented", "priors")),
        here / "trained",
        here / "checkpoints",
        method_settings=params.by_method[method],
        settings=params.train,
        draw=params.augment.draw,
        seed=params.seed,
        champion=champion,
    )


def train_and_score(
    data: list[Path], here: Path, params: Params, champion: Start | None = None
) -> Scores:
    """Take the first of the listed methods through all the steps, in the folder `here`."""
    prepare(data, here, params)
    train_method(params.methods[0], here, here, params, champion)
    folders = (here / name for name in ("trained", "dataset", "evaluated"))
    return evaluate(*folders, params.evaluate, params.seed)
