"""The MLflow model's code. MLflow stores this file and runs it, so nothing is pickled."""

from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

import weftscan  # only the public API: a later release may be the one that is imported


class WeftscanModel(PythonModel):
    def load_context(self, context: Any) -> None:
        self._detector = weftscan.load(context.artifacts["bundle"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> Any:
        """A column `image` of files' bytes gives what `weftscan predict` prints, a dict for each.

        Paths are not taken, because a server's clients could then name its files.
        """
        contents = map(bytes, model_input["image"])
        return [prediction.to_dict() for prediction in self._detector.predict_many(contents)]


set_model(WeftscanModel())
