"""Find defects in fabric: `weftscan.load("champion").predict("cloth.png")`."""

from __future__ import annotations  # `inspect.signature` would look for the names not imported

import os
from pathlib import Path
from typing import TYPE_CHECKING

from weftscan.common.errors import UserError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from weftscan.common.settings import Device
    from weftscan.inference.detector import Detector
    from weftscan.rolls.camera import Camera
    from weftscan.rolls.checkpoint import Checkpoint
    from weftscan.rolls.inspector import RollInspector

__all__ = ["UserError", "__version__", "load", "start_roll"]
__version__ = "0.2.0"

# These libraries report usage, or call home, unless they are told not to before their import.
os.environ.setdefault("DVC_NO_ANALYTICS", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
# PyTorch's threads spin while they wait for one another. On a busy machine the one that they wait
# for then gets no core, and training all but stops.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")


def load(
    model: str | int | os.PathLike[str] = "champion",
    *,
    workspace: str | os.PathLike[str] = ".",
    device: Device = "auto",
) -> Detector:
    """Open a bundle folder, a method's latest bundle, a version, an alias or a `models:/` URI."""
    from weftscan.loading.references import open_model  # keeps `import weftscan` instant
    from weftscan.workspace.layout import Workspace

    opened = open_model(str(model), Workspace(Path(workspace)), device)
    opened.detector.folder = opened.folder
    return opened.detector


def start_roll(
    detector: Detector,
    camera: Camera | Sequence[Camera],
    *,
    workspace: str | os.PathLike[str] = ".",
    threshold: float | None = None,
    style: str | None = None,
    resume: Checkpoint | None = None,
) -> RollInspector:
    """Make an inspector for a camera loop to feed. It grades by the same rules as `roll`."""
    from weftscan.jobs.export import carried_rules
    from weftscan.rolls.inspector import RollInspector
    from weftscan.workspace.edits import rules_of
    from weftscan.workspace.layout import Workspace

    place = Workspace(Path(workspace))
    rules = rules_of(place, carried_rules(detector.folder, place) if detector.folder else [])
    return RollInspector(detector, camera, rules, threshold, style=style, resume=resume)
