from kfp.dsl import Dataset, Input, Output


def augment(dataset: Input[Dataset], settings: str, augmented: Output[Dataset]) -> None:
    """Paste rare defects onto other cloth."""
    from pathlib import Path

    from weftscan.kubeflow.revision import params_from
    from weftscan.steps.augment import augment

    params = params_from(settings)
    augment(Path(dataset.path), Path(augmented.path), params.augment, params.seed)
