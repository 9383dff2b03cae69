"""Priors from the shapes of the training boxes."""

from pathlib import Path

import numpy as np

from weftscan.common.console import note
from weftscan.common.files import output_folder
from weftscan.common.settings import ClusterSettings
from weftscan.data.boxes import sizes
from weftscan.data.dataset import Dataset, all_boxes
from weftscan.data.sufficiency import require_enough_images
from weftscan.priors.priors import Priors
from weftscan.priors.scale import working_scale
from weftscan.priors.windows import best_match, cluster_windows
from weftscan.reports.figures import render
from weftscan.reports.shapes import plot_shapes


def cluster(dataset_folder: Path, out: Path, settings: ClusterSettings, seed: int) -> Priors:
    """Write `priors.json` and `shapes.png`."""
    dataset = Dataset(dataset_folder)
    require_enough_images(dataset)
    boxes, labels = all_boxes(dataset.split("train"))
    shapes = sizes(boxes).astype(float)
    by_class = {dataset.info.classes[k]: shapes[labels == k] for k in np.unique(labels)}
    windows = {
        name: cluster_windows(own, settings.window_match, seed) for name, own in by_class.items()
    }
    priors = Priors(
        scale=working_scale(shapes, labels) if settings.scale == "auto" else settings.scale,
        median_length=round(float(np.median(shapes.max(1))), 1),
        windows={name: centres.round(1).tolist() for name, centres in windows.items()},
        window_match={
            name: round(float(best_match(by_class[name], centres).mean()), 3)
            for name, centres in windows.items()
        },
    )
    with output_folder(out, "cluster") as folder:
        priors.save(folder)
        (folder / "shapes.png").write_bytes(render(plot_shapes(by_class, priors), "png"))
    note(f"cluster: working scale {priors.scale:g}, {sum(map(len, windows.values()))} windows")
    return priors
