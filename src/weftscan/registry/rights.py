"""Whether a login may register a model, which is worth knowing before hours of training."""

from mlflow import MlflowClient
from mlflow.artifacts import list_artifacts
from mlflow.exceptions import MlflowException
from requests import HTTPError

from weftscan.common.errors import UserError
from weftscan.registry.lock import find_model
from weftscan.registry.registration import model_name
from weftscan.registry.store import Store
from weftscan.registry.tracking import OWN_TAG

UNUSED_ALIAS = "weftscan-rights"


def require_rights(store: Store, name: str) -> None:
    """Refuse a login that `register` would fail with, by requests that change nothing."""
    with store.connect() as client:
        for own in (model_name(name, synthetic) for synthetic in (False, True)):
            try:
                _try_rights(client, own)
            except MlflowException as error:
                if error.get_http_status_code() == 401:
                    raise UserError(
                        "MLflow refuses the pipeline's login. Make the secret `weftscan` from "
                        "infra/secrets/pipeline.env, and let the job `prepare` finish."
                    ) from error
                if error.get_http_status_code() != 403:
                    raise
                raise UserError(
                    f"The pipeline's login may not change MLflow's experiment and model `{own}`. "
                    f"With infra/secrets/setup.env loaded, run `python infra/prepare.py {name}`."
                ) from error


def require_artifact_store(store: Store) -> None:
    """Refuse a server that can't reach the place where it keeps models' files."""
    with store.connect() as client:
        for experiment in client.search_experiments(max_results=1):
            try:
                list_artifacts(experiment.artifact_location, tracking_uri=store.uri)
            except (MlflowException, HTTPError) as error:
                raise UserError(
                    f"MLflow can't list its files at {experiment.artifact_location}. Check its S3 "
                    "keys and its bucket, which `python infra/prepare.py` creates."
                ) from error


def _try_rights(client: MlflowClient, name: str) -> None:
    """Whatever doesn't exist yet, the login will create and so own."""
    if experiment := client.get_experiment_by_name(name):
        client.set_experiment_tag(experiment.experiment_id, OWN_TAG, "true")
    if find_model(client, name):  # moving the alias `challenger` takes the right to delete
        client.delete_registered_model_alias(name, UNUSED_ALIAS)
