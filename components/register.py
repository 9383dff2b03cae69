from kfp.dsl import HTML, Artifact, Dataset, Input, Model, Output


def register(
    comparison: Input[Artifact],
    evaluated: Input[Model],
    dataset: Input[Dataset],
    settings: str,
    provenance: dict,
    registration: Output[Artifact],
    report: Output[HTML],
) -> None:
    """Register the winner, and put it to the gate. It must never be cached."""
    import shutil
    from pathlib import Path

    from weftscan.evaluation.evaluated import REPORT
    from weftscan.kubeflow.revision import params_from
    from weftscan.registry.store import Store
    from weftscan.steps.register import register

    params = params_from(settings)
    result = register(
        Path(comparison.path),
        [Path(evaluated.path, name) for name in params.methods],
        Path(dataset.path),
        Path(registration.path),
        Store.server(),
        params.registration,
        params.seed,
        params=params.as_written(),
        provenance=provenance,
    )
    registration.metadata.update(result.model_dump(exclude_none=True))
    shutil.copyfile(Path(registration.path, REPORT), report.path)
