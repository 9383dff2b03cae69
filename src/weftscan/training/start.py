"""A champion that a run may start from, and the rules for when it does."""

import math
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from weftscan.inference.bundle import WEIGHTS, Bundle

LEAST_SHARE = 1 / 3  # of a full run's steps
RATE_SHARE = 0.5  # of the usual learning rates, at which the champion's knowledge lasts


class Start(BaseModel):
    """An earlier model with its weights. As JSON it is one file, which a pod can fetch whole."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str  # such as "weftscan version 3"
    bundle: Bundle
    weights: bytes

    @classmethod
    def of(cls, folder: Path, name: str) -> Self:
        return cls(name=name, bundle=Bundle.load(folder), weights=(folder / WEIGHTS).read_bytes())

    def obstacle(self, new: Bundle) -> str | None:
        """Why the run that will make this bundle can't start from here, or None if it can."""
        old = self.bundle
        if old.data.fingerprint == new.data.fingerprint:
            return "the data is the same, so this run is there to be compared with it"
        # An image that has left the set may have a twin among the held-out ones.
        if not set(old.data.trained_on) <= set(new.data.trained_on):
            return "it learnt from images that are no longer among the training images"
        if (old.method, old.settings) != (new.method, new.settings):
            return "its method or settings differ"
        if not old.task.priors.has_boxes:
            return "it learnt without boxes"
        if _kind_of_input(old) != _kind_of_input(new):
            return "it was made for other colours, masks or sizes of defect"
        return None

    def steps_left(self, full_run: int, new: Bundle) -> int:
        """The steps that stand for a full run, given what the champion has of this data."""
        known = len(self.bundle.data.trained_on) / len(new.data.trained_on)
        behind = known * min(self.bundle.data.steps, full_run)
        return math.ceil(max(full_run - behind, LEAST_SHARE * full_run))


def _kind_of_input(bundle: Bundle) -> tuple[int, bool, float]:
    return bundle.task.channels, bundle.task.has_masks, bundle.preprocessing.scale
