"""A bundle as an MLflow pyfunc model."""

import warnings
from importlib.metadata import version
from pathlib import Path

import mlflow.pyfunc
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

PACKAGE = Path(__file__).parents[1]
# The model carries weftscan's code, so it runs as it was scored, and needs only these.
REQUIREMENTS = ("mlflow", "numpy", "opencv-python-headless", "openvino", "pydantic")


def save_pyfunc(bundle: Path, out: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # of type hints and input examples
        mlflow.pyfunc.save_model(
            str(out),
            python_model=str(Path(__file__).with_name("pyfunc_model.py")),
            artifacts={"bundle": str(bundle)},
            code_paths=[str(PACKAGE)],
            signature=ModelSignature(Schema([ColSpec("binary", "image")])),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
        )
