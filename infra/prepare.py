"""Create the buckets, and the pipeline's MLflow login. Repeating it changes nothing."""

import os

import boto3
from mlflow.exceptions import MlflowException
from mlflow.server.auth.client import AuthServiceClient

BUCKETS = {"dvc", "mlflow", "pipeline"}

if __name__ == "__main__":
    s3 = boto3.client("s3")
    for bucket in BUCKETS - {found["Name"] for found in s3.list_buckets()["Buckets"]}:
        s3.create_bucket(Bucket=bucket)
    try:
        logins = AuthServiceClient(os.environ["MLFLOW_TRACKING_URI"])
        logins.create_user("pipeline", os.environ["PIPELINE_PASSWORD"])
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
