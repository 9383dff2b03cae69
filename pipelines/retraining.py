"""The graph of dvc.yaml, as Kubeflow tasks.

Methods are a loop at compile time: unlike ParallelFor, that allows resources for each.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from kfp import compiler, dsl

from components.augment import augment
from components.cluster import cluster
from components.compare import compare
from components.evaluate import evaluate, gather
from components.ingest import ingest
from components.register import register
from components.resolve import resolve, settings
from components.train import train
from pipelines import pods
from weftscan.kubeflow.settings import KubeflowSettings
from weftscan.params import Params


def build_pipeline(params: Params, pinned_methods: bool = False) -> Any:
    """Build the pipeline. Unless its methods are pinned, a run stops if its ref lists others."""
    kubeflow = params.kubeflow
    step = partial(plain_step, kubeflow)

    @dsl.pipeline(name="weftscan", description="Retrain on a workspace's data, and gate the winner")
    def retraining(repository: str, ref: str = "main") -> None:
        resolved = step(
            resolve,
            repository=repository,
            ref=ref,
            methods=list(params.methods),
            pinned_methods=pinned_methods,
            storage=kubeflow.storage,
            image=kubeflow.cpu_image,
        ).set_caching_options(False)
        pods.give_access(resolved, pods.S3, pods.MLFLOW, git=True)
        given = resolved.outputs

        ingested = step(
            ingest,
            data=given["data"],
            storage=kubeflow.storage,
            splits=given["splits"],
            settings=given["ingest"],
        )
        pods.give_access(ingested, pods.S3)
        dataset = ingested.outputs["dataset"]
        augmented = step(augment, dataset=dataset, settings=given["augment"])
        clustered = step(cluster, dataset=dataset, settings=given["cluster"])

        so_far: dict[str, Any] = {}
        for method in params.methods:
            own = step(
                settings,
                f"settings-{method}",
                by_method=given["train"],
                method=method,
                need_boxes=given["need_boxes"],
                has_boxes=ingested.outputs["Output"],
            )
            trained = training_step(
                params,
                method,
                dataset=dataset,
                augmented=augmented.outputs["augmented"],
                priors=clustered.outputs["priors"],
                settings=own.output,
                champion=given["champion"],
            )
            evaluated = step(
                evaluate,
                f"evaluate-{method}",
                trained=trained.outputs["trained"],
                dataset=dataset,
                settings=given["evaluate"],
            ).outputs["evaluated"]
            added = step(gather, f"gather-{method}", method=method, evaluated=evaluated, **so_far)
            so_far = {"earlier": added.outputs["gathered"]}

        results = {"evaluated": so_far["earlier"], "dataset": dataset}
        compared = step(compare, **results, settings=given["compare"])
        registered = step(
            register,
            **results,
            comparison=compared.outputs["comparison"],
            settings=given["params"],
            provenance=given["provenance"],
        ).set_caching_options(False)
        pods.give_access(registered, pods.MLFLOW)

    return retraining


def compile_pipeline(params: Params, pinned_methods: bool, path: Path) -> None:
    compiler.Compiler().compile(build_pipeline(params, pinned_methods), str(path))


def plain_step(
    kubeflow: KubeflowSettings, function: Callable[..., Any], name: str = "", **inputs: Any
) -> Any:
    """Add a task that doesn't train to the pipeline that is being built."""
    return pods.as_plain_step(_component(function, kubeflow.cpu_image, name)(**inputs), kubeflow)


def training_step(params: Params, method: str, **inputs: Any) -> Any:
    """Add a task that trains this method, in a pod of its own size."""
    kubeflow, pod = params.kubeflow, params.pod_of(method)
    image = kubeflow.cuda_image if pod.gpus else kubeflow.cpu_image
    task = _component(train, image, f"train-{method}")(
        method=method, gpus=pod.gpus, storage=kubeflow.storage, **inputs
    )
    pods.give_access(pods.as_training(task, pod), pods.S3)
    return task


def _component(function: Callable[..., Any], image: str, name: str) -> Any:
    component = dsl.component(function, base_image=image, install_kfp_package=False)
    if name:  # tasks are named after their component
        component.name = component.component_spec.name = name
    return component
