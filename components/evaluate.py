from kfp.dsl import Dataset, Input, Metrics, Model, Output


def evaluate(
    trained: Input[Model],
    dataset: Input[Dataset],
    settings: str,
    evaluated: Output[Model],
    scores: Output[Metrics],
) -> None:
    """Calibrate a model's thresholds, and score it."""
    from pathlib import Path

    from weftscan.kubeflow.revision import params_from
    from weftscan.steps.evaluate import METRICS, evaluate

    params = params_from(settings)
    paths = Path(trained.path), Path(dataset.path), Path(evaluated.path)
    measured = evaluate(*paths, params.evaluate, params.seed)
    for split, result in measured.splits.items():
        for name in METRICS:
            if result.measures[name] is not None:
                scores.log_metric(f"{split}_{name}", result.measures[name])
    for flag, name in (("drawn", "drawn_defects"), ("estimated", "estimated_false_alarms")):
        if measured.flags[flag]:
            scores.log_metric(name, 1)
    Path(scores.path).touch()


def gather(
    method: str, evaluated: Input[Model], gathered: Output[Model], earlier: Input[Model] = None
) -> None:
    """Add a method to the folder of all, as a component can't take any number of artifacts."""
    import shutil
    from pathlib import Path

    if earlier:
        shutil.copytree(earlier.path, gathered.path, dirs_exist_ok=True)
    shutil.copytree(evaluated.path, Path(gathered.path, method), dirs_exist_ok=True)
