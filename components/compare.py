from kfp.dsl import Artifact, Dataset, Input, Metrics, Model, Output


def compare(
    evaluated: Input[Model],
    dataset: Input[Dataset],
    settings: str,
    comparison: Output[Artifact],
    leaderboard: Output[Metrics],
) -> None:
    """Pick the best method on validation."""
    from pathlib import Path

    from weftscan.kubeflow.revision import params_from
    from weftscan.steps.compare import compare

    params = params_from(settings)
    methods = [Path(evaluated.path, name) for name in params.methods]
    board = compare(methods, Path(dataset.path), Path(comparison.path), params.compare)
    for standing in board.standings:
        if standing.value is not None:
            leaderboard.log_metric(standing.method, standing.value)
    if board.drawn:
        leaderboard.log_metric("drawn_defects", 1)
    Path(leaderboard.path).touch()
