"""The MLflow model's code. MLflow stores this file and runs it, so nothing is pickled."""

from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel


class WeftscanModel(PythonModel):
    def load_context(self, context: Any) -> None:
        from weftscan import load  # the model's own copy, which is on the path only by now

        self._detector = load(context.artifacts["bundle"])

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> Any:
        """What `weftscan predict` prints, as a dict for each file's bytes in the column `image`.

        Paths are not taken, because a server's clients could then name its files.
        """
        contents = map(bytes, model_input["image"])
        return [prediction.to_dict() for prediction in self._detector.predict_many(contents)]


set_model(WeftscanModel())
