"""A study as Kubeflow tasks: one `ingest`, and then its trials side by side.

Each trial is a graph of its own, which goes on to its end when another fails.
"""

from pathlib import Path
from typing import Any

from kfp import compiler, dsl

from components.augment import augment
from components.cluster import cluster
from components.evaluate import evaluate
from components.ingest import ingest
from components.study import accept, plan, record, trial_settings
from pipelines import pods
from pipelines.retraining import plain_step, training_step
from weftscan.params import Params
from weftscan.studies.on_cluster import Request

NO_CHAMPION = "none.json"  # is never read, as no trial goes on from the champion


def build_study(request: Request, params: Params) -> Any:
    """Build the pipeline. `params` give its pods' resources, and a run's git ref all else."""
    kubeflow, trials = params.kubeflow, request.trials(params)
    graphs = {method: _trial_graph(params, method) for method in {t.method for t in trials}}
    text = request.as_text()

    @dsl.pipeline(name="weftscan-study", description="Train a study's variants on one split")
    def study(repository: str, ref: str = "main") -> None:
        source = {"repository": repository, "ref": ref, "image": kubeflow.cpu_image}
        planned = plain_step(kubeflow, plan, **source, request=text, storage=kubeflow.storage)
        pods.give_access(planned.set_caching_options(False), pods.S3, pods.MLFLOW, git=True)
        given = planned.outputs
        ingested = plain_step(
            kubeflow,
            ingest,
            data=given["data"],
            storage=kubeflow.storage,
            splits=given["splits"],
            settings=given["ingest"],
        )
        pods.give_access(ingested, pods.S3)
        dataset = ingested.outputs["dataset"]
        accepted = plain_step(kubeflow, accept, plan=given["plan"], dataset=dataset)

        shared: dict[tuple[str, str], Any] = {}
        for number, trial in enumerate(trials):
            own = plain_step(kubeflow, trial_settings, plan=given["plan"], number=number).outputs
            prepared = {}
            for step, output in ((augment, "augmented"), (cluster, "priors")):
                # By what a variant sets, and not by its result, which depends on the git ref.
                changes = request.study.variants[trial.variant].changes
                name = step.__name__
                kind = (name, repr(sorted(i for i in changes.items() if i[0].startswith(name))))
                if kind not in shared:
                    shared[kind] = plain_step(kubeflow, step, dataset=dataset, settings=own[name])
                prepared[output] = shared[kind].outputs[output]
            graphs[trial.method](
                plan=given["plan"],
                number=number,
                dataset=dataset,
                dataset_id=accepted.output,
                **prepared,
                training=own["train"],
                evaluation=own["evaluate"],
            ).set_display_name(str(trial).replace("{", "(").replace("}", ")"))

    return study


def compile_study(request: Request, params: Params, path: Path) -> None:
    compiler.Compiler().compile(build_study(request, params), str(path))


def _trial_graph(params: Params, method: str) -> Any:
    kubeflow = params.kubeflow

    @dsl.pipeline(name=f"trial-{method}")
    def trial(
        plan: str,
        number: int,
        dataset: dsl.Input[dsl.Dataset],
        dataset_id: str,
        augmented: dsl.Input[dsl.Dataset],
        priors: dsl.Input[dsl.Artifact],
        training: str,
        evaluation: str,
    ) -> None:
        inputs = {"dataset": dataset, "augmented": augmented, "priors": priors}
        trained = training_step(params, method, **inputs, settings=training, champion=NO_CHAMPION)
        evaluated = plain_step(
            kubeflow,
            evaluate,
            trained=trained.outputs["trained"],
            dataset=dataset,
            settings=evaluation,
        )
        recorded = plain_step(
            kubeflow,
            record,
            plan=plan,
            number=number,
            dataset_id=dataset_id,
            evaluated=evaluated.outputs["evaluated"],
            storage=kubeflow.storage,
        )
        pods.give_access(recorded.set_caching_options(False), pods.S3, pods.MLFLOW)

    return trial
