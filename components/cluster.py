from kfp.dsl import Artifact, Dataset, Input, Metrics, Output


def cluster(
    dataset: Input[Dataset], settings: str, priors: Output[Artifact], fit: Output[Metrics]
) -> None:
    """Find the working scale, windows and anchors."""
    from pathlib import Path

    from weftscan.kubeflow.revision import params_from
    from weftscan.steps.cluster import cluster

    params = params_from(settings)
    found = cluster(Path(dataset.path), Path(priors.path), params.cluster, params.seed)
    fit.log_metric("working_scale", found.scale)
    fit.log_metric("anchor_coverage", found.coverage["clustered"].share)
    Path(fit.path).touch()
