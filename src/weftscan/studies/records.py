"""Finished trials as MLflow runs. A study's page is made from these, wherever they were trained."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mlflow import MlflowClient

from weftscan import __version__
from weftscan.evaluation.evaluated import BUNDLE, EvaluatedMethod
from weftscan.evaluation.scores import Draws, Scores
from weftscan.inference.bundle import Bundle
from weftscan.registry.registration import studies_name
from weftscan.registry.store import Store
from weftscan.registry.tracking import as_params, former_experiments, open_experiment, track_method
from weftscan.studies.trials import Trial
from weftscan.training.record import TrainingRecord

KEY_TAG = "weftscan.trial"
# All that is read of the folder that `evaluate` wrote.
FILES = [Scores.FILE, Draws.FILE, TrainingRecord.FILE, f"{BUNDLE}/{Bundle.FILE}"]


class Outcome(NamedTuple):
    """What a finished trial measured."""

    scores: Scores
    draws: Draws
    training: TrainingRecord

    @staticmethod
    def load(folder: Path) -> Outcome:
        return Outcome(Scores.load(folder), Draws.load(folder), TrainingRecord.load(folder))


class Records:
    """The runs of every study's trials, in an MLflow experiment beside the pipeline's."""

    def __init__(self, client: MlflowClient, store: Store, model_name: str) -> None:
        self._client = client
        name = studies_name(model_name)
        self._experiment = open_experiment(client, store, name)
        self._searched = [self._experiment, *former_experiments(client, name)]

    def add(self, key: str, trial: Trial, evaluated: Path, study: str) -> None:
        """Log a trial from the folder that `evaluate` wrote, for the study of this name."""
        method = EvaluatedMethod.load(evaluated)
        flags = {name: str(flag).lower() for name, flag in method.scores.flags.items()}
        tags = {"study": study, "variant": trial.variant, "weftscan.version": __version__}
        run = track_method(self._client, self._experiment, method, tags | flags)
        self._client.log_batch(run, params=as_params(trial.settings))
        for name in (Draws.FILE, TrainingRecord.FILE):
            self._client.log_artifact(run, str(evaluated / name))
        self._client.update_run(run, name=str(trial))
        self._client.set_tag(run, KEY_TAG, key)  # last, as it marks the run as whole

    def find(self, keys: Iterable[str]) -> dict[str, Outcome]:
        """The outcomes of those trials that have finished, in this study or any other."""
        found = {}
        for key in set(keys):
            tagged = f"tags.`{KEY_TAG}` = '{key}'"
            for run in self._client.search_runs(self._searched, tagged, max_results=1):
                with tempfile.TemporaryDirectory() as scratch:
                    folder = self._client.download_artifacts(run.info.run_id, "", scratch)
                    found[key] = Outcome.load(Path(folder))
        return found
