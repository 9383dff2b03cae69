"""Create the buckets, and the pipeline's MLflow login with its rights. It is safe to repeat.

python infra/prepare.py [NAME]...    each a `register.name` of params.yaml; weftscan by default
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import boto3
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from mlflow.server.auth.client import AuthServiceClient

BUCKETS = {"dvc", "mlflow", "pipeline"}
LOGIN = "pipeline"


def share(name: str, client: MlflowClient, logins: AuthServiceClient) -> None:
    """Let the pipeline log and register under this name. Otherwise only whoever ran first could."""
    for own in (name, f"{name}-sample", f"{name}-studies"):
        with _ignoring("RESOURCE_ALREADY_EXISTS"):
            client.create_experiment(own)
        experiment = client.get_experiment_by_name(own)
        assert experiment
        _grant(logins, "experiment", experiment.experiment_id, "EDIT")
    for own in (name, f"{name}-sample"):  # generated cloth is registered apart
        with _ignoring("RESOURCE_ALREADY_EXISTS"):
            client.create_registered_model(own)
        _grant(logins, "registered_model", own, "MANAGE")  # removing an alias takes that much


def _grant(logins: AuthServiceClient, kind: str, which: str, right: str) -> None:
    if logins.get_user_permission(LOGIN, kind, which).permission not in (right, "MANAGE"):
        with _ignoring("RESOURCE_DOES_NOT_EXIST"):
            logins.revoke_user_permission(LOGIN, kind, which)
        logins.grant_user_permission(LOGIN, kind, which, right)


@contextmanager
def _ignoring(code: str) -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        if error.error_code != code:
            raise


if __name__ == "__main__":
    s3 = boto3.client("s3")
    for bucket in BUCKETS - {found["Name"] for found in s3.list_buckets()["Buckets"]}:
        s3.create_bucket(Bucket=bucket)
    logins = AuthServiceClient(os.environ["MLFLOW_TRACKING_URI"])
    with _ignoring("RESOURCE_ALREADY_EXISTS"):
        logins.create_user(LOGIN, os.environ["PIPELINE_PASSWORD"])
    for name in sys.argv[1:] or ["weftscan"]:
        share(name, MlflowClient(), logins)
