"""One MLflow run for each pipeline run, with a child for each method."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from weftscan.common.files import digest
from weftscan.evaluation.evaluated import EvaluatedMethod, Leaderboard
from weftscan.registry.store import Store
from weftscan.training.record import TrainingRecord

KEY_TAG = "weftscan.results"
OWN_TAG = "weftscan"  # on the experiments that weftscan made
MOVED = "before a move"


class Runs(NamedTuple):
    """The ids of a pipeline run's MLflow run, and of its winning method's."""

    pipeline: str
    winner: str


def track(
    client: MlflowClient,
    store: Store,
    name: str,
    comparison: Path,
    methods: list[EvaluatedMethod],
    params: Mapping[str, Any],
    provenance: Mapping[str, str],
) -> Runs:
    """Log the results, unless they are there already."""
    board = Leaderboard.load(comparison)
    experiment = open_experiment(client, store, name)
    key = digest(board.model_dump_json(), *(repr(method.scores.splits) for method in methods))
    logged = f"tags.`{KEY_TAG}` = '{key}' and attributes.status = 'FINISHED'"
    if earlier := client.search_runs([experiment], logged, max_results=1):
        return Runs(earlier[0].info.run_id, earlier[0].data.tags["winner_run"])

    winner = next(method for method in methods if method.scores.method == board.winner)
    tags = {**provenance, **{name: str(flag).lower() for name, flag in winner.scores.flags.items()}}
    own_tags = {**tags, KEY_TAG: key, "winner": board.winner}
    parent = client.create_run(experiment, tags=own_tags, run_name="pipeline").info.run_id
    client.log_batch(parent, params=as_params(params))
    client.log_artifact(parent, str(comparison / Leaderboard.FILE))
    children = {
        method.scores.method: track_method(
            client, experiment, method, tags | {"mlflow.parentRunId": parent}
        )
        for method in methods
    }
    client.log_batch(parent, metrics=_metrics(winner))
    client.set_tag(parent, "winner_run", children[board.winner])
    client.set_terminated(parent)
    return Runs(parent, children[board.winner])


def track_method(
    client: MlflowClient, experiment: str, method: EvaluatedMethod, tags: dict[str, str]
) -> str:
    """Log one model's settings, scores and losses as a run, and give its id."""
    run: str = client.create_run(experiment, tags=tags, run_name=method.scores.method).info.run_id
    training = TrainingRecord.load(method.folder)
    params = {
        **method.bundle.settings,
        **method.bundle.model_dump(
            include={"preprocessing": True, "thresholds": {"score", "mask", "rule"}}
        ),
        **training.model_dump(include={"steps", "hardware"}),
    }
    curves = [
        _metric(f"train/{term}", value, int(point["step"]))
        for point in training.curve
        for term, value in point.items()
        if term != "step"
    ]
    client.log_batch(run, metrics=_metrics(method) + curves, params=as_params(params))
    client.log_artifact(run, str(method.folder / method.scores.FILE))
    client.set_terminated(run)
    return run


def open_experiment(client: MlflowClient, store: Store, name: str) -> str:
    """The id of the experiment of this name, whose new runs keep their files in the store."""
    location = store.artifacts.as_uri() if store.artifacts else None
    # An experiment's folder is absolute and for good, so a moved or copied workspace needs a new
    # experiment. The plugin in mlflow_plugin.py finds the old one's files.
    old = client.get_experiment_by_name(name) if location else None
    if old and OWN_TAG in old.tags and old.artifact_location != location:
        client.rename_experiment(old.experiment_id, f"{name} ({MOVED}, {old.experiment_id})")
    try:
        return str(client.create_experiment(name, location, {OWN_TAG: "true"}))
    except MlflowException as error:
        found = client.get_experiment_by_name(name)
        if error.error_code != "RESOURCE_ALREADY_EXISTS" or found is None:
            raise
        return str(found.experiment_id)


def former_experiments(client: MlflowClient, name: str) -> list[str]:
    """The ids of the experiments that had this name before the workspace was moved."""
    ours = client.search_experiments(filter_string=f"tags.{OWN_TAG} = 'true'")
    return [own.experiment_id for own in ours if own.name.startswith(f"{name} ({MOVED}, ")]


def _metrics(method: EvaluatedMethod) -> list[Metric]:
    measured = [
        _metric(f"{split}/{name}", value)
        for split, scores in method.scores.splits.items()
        for name, value in scores.measures.items()
        if value is not None
    ]
    return [*measured, _metric("megapixels_per_second", method.scores.megapixels_per_second)]


def _metric(name: str, value: float, step: int = 0) -> Metric:
    return Metric(name, value, int(time.time() * 1000), step)


def as_params(values: Mapping[str, Any], prefix: str = "") -> list[Param]:
    """Settings under their dotted keys."""
    flat = []
    for key, value in values.items():
        nested = isinstance(value, Mapping)
        flat += as_params(value, f"{prefix}{key}.") if nested else [Param(prefix + key, str(value))]
    return flat
