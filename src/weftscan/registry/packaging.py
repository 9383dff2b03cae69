"""A bundle as an MLflow pyfunc model, which carries the code that it was scored with."""

import re
import shutil
import tempfile
import warnings
from importlib.metadata import version
from pathlib import Path

import mlflow.pyfunc
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

from weftscan.common.files import digest

PACKAGE = Path(__file__).parents[1]
# All that opening a bundle and predicting import on a CPU. A test keeps the list whole.
REQUIREMENTS = (
    "imagecodecs",
    "mlflow",
    "numpy",
    "opencv-python-headless",
    "openvino",
    "pandas",
    "pillow",
    "pydantic",
    "simplejpeg",
    "tifffile",
)
OWN_IMPORT = re.compile(rb"^(\s*from )weftscan\b", re.MULTILINE)


def save_pyfunc(bundle: Path, out: Path) -> None:
    """Write the model to the new folder `out`."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        warnings.catch_warnings(action="ignore"),  # of type hints and input examples
    ):
        code = _renamed_copy(Path(scratch))
        mlflow.pyfunc.save_model(
            str(out),
            python_model=str(code / "registry/pyfunc_model.py"),
            artifacts={"bundle": str(bundle)},
            code_paths=[str(code)],
            signature=ModelSignature(Schema([ColSpec("binary", "image")])),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
        )


def _renamed_copy(parent: Path) -> Path:
    """Copy this package under a name made from its source.

    A process holds one package of each name. As `weftscan`, the copy would hide the installed
    release, or be hidden by it or by another model's copy, whichever was imported first.
    """
    name = f"weftscan_{digest(*(file.read_bytes() for file in sorted(PACKAGE.rglob('*.py'))))}"
    copy = parent / name
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for file in copy.rglob("*.py"):
        file.write_bytes(OWN_IMPORT.sub(rb"\1" + name.encode(), file.read_bytes()))
    return copy
