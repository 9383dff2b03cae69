from typing import NamedTuple

from kfp.dsl import HTML, Dataset, Input, Model, Output


def plan(repository: str, ref: str, request: str, storage: str, image: str) -> NamedTuple(
    "Planned", [("plan", str), ("data", str), ("splits", str), ("ingest", str)]
):
    """Lay a study over the settings at a git ref. It must never be cached."""
    from weftscan.studies.on_cluster import Request

    return Request.model_validate_json(request).resolve(repository, ref, storage, image)


def accept(plan: str, dataset: Input[Dataset]) -> str:
    """Give the data set's id, unless the study can't be run on it. Every trial waits for this."""
    from pathlib import Path

    from weftscan.studies.on_cluster import Plan
    from weftscan.studies.trials import accept_dataset

    planned = Plan.model_validate_json(plan)
    return accept_dataset(planned.request.study, planned.trials(), Path(dataset.path))


def trial_settings(plan: str, number: int) -> NamedTuple(
    "Settings", [("augment", str), ("cluster", str), ("train", str), ("evaluate", str)]
):
    """Give each of a trial's steps its own settings alone, so that trials share cached steps."""
    from weftscan.kubeflow.revision import stage_settings
    from weftscan.studies.on_cluster import Plan

    trial = Plan.model_validate_json(plan).trials()[number]
    steps = ("augment", "cluster", "train", "evaluate")
    return tuple(stage_settings(trial.params, step, trial.method) for step in steps)


def record(
    plan: str,
    number: int,
    dataset_id: str,
    evaluated: Input[Model],
    storage: str,
    page: Output[HTML],
) -> None:
    """Log a trial in MLflow, and write the page from all that have finished. Never cache it."""
    from pathlib import Path

    from weftscan.studies.on_cluster import Plan

    written = Plan.model_validate_json(plan).record(
        number, dataset_id, Path(evaluated.path), storage
    )
    Path(page.path).write_bytes(written)
