"""The MLflow model's code. MLflow stores this file and runs it, so nothing is pickled."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from weftscan.methods.common.loading import open_bundle


class WeftscanModel(PythonModel):
    def load_context(self, context: Any) -> None:
        self._detector = open_bundle(Path(context.artifacts["bundle"]))

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> Any:
        """A column `image` of files' bytes gives what `weftscan predict` prints, a dict for each.

        Paths are not taken, because a server's clients could then name its files.
        """
        contents = map(bytes, model_input["image"])
        return [prediction.to_dict() for prediction in self._detector.predict_many(contents)]


set_model(WeftscanModel())
