"""Priors from the shapes of the training boxes."""

from pathlib import Path

import numpy as np

from weftscan.common.console import note
from weftscan.common.files import output_folder
from weftscan.data.dataset import Dataset, all_boxes
from weftscan.data.sufficiency import FEWEST_BOXED, has_enough_boxes, require_enough_images
from weftscan.formats import tianchi
from weftscan.imaging.arrays import Boxes, Flags, Floats, Integers
from weftscan.imaging.boxes import sizes
from weftscan.priors.anchors import anchor_ratios, anchor_sizes, coverage, regroup_classes
from weftscan.priors.priors import DEFAULT_RATIOS, DEFAULT_SIZES, Priors
from weftscan.priors.scale import COARSE_SHARE, working_scale
from weftscan.priors.settings import ClusterSettings
from weftscan.priors.window_sizes import best_match, cluster_windows
from weftscan.reports.figures import render
from weftscan.reports.shapes import plot_shapes


def cluster(source: Path, out: Path, settings: ClusterSettings, seed: int) -> Priors:
    """Write `priors.json` and `shapes.png`, for a data set or a Tianchi annotation file."""
    given = None if settings.scale == "auto" else settings.scale
    if source.is_file():
        boxes, labels, classes = tianchi.read_boxes(source)
        from_station = np.zeros(len(boxes), bool)
    else:
        boxes, labels, classes, from_station = _training(source)
    if not len(boxes):  # nothing says how small a defect may be, so the images keep their size
        priors = Priors.without_boxes(given or 1.0)
        with output_folder(out, "cluster") as folder:
            priors.save(folder)
        note(f"cluster: there are too few boxes to cluster; working scale {priors.scale:g}")
        return priors
    shapes = sizes(boxes).astype(float)
    by_class = {classes[label]: shapes[labels == label] for label in np.unique(labels)}
    windows = {
        name: cluster_windows(own, settings.window_match, seed) for name, own in by_class.items()
    }
    groups = regroup_classes(shapes, labels, seed)
    ratios = anchor_ratios([shapes[np.isin(labels, group)] for group in groups], seed).round(4)
    roots = anchor_sizes(shapes, ratios).round(1)
    priors = Priors(
        scale=given or _scale(shapes, labels, from_station, 1.0),
        coarse_scale=given or _scale(shapes, labels, from_station, COARSE_SHARE),
        median_length=round(float(np.median(shapes.max(1))), 1),
        windows={name: centres.round(1).tolist() for name, centres in windows.items()},
        window_match={
            name: round(float(best_match(by_class[name], centres).mean()), 3)
            for name, centres in windows.items()
        },
        anchor_ratios=ratios.tolist(),
        anchor_sizes=roots.tolist(),
        coverage={
            "clustered": coverage(shapes, ratios, roots),
            "clustered_ratios": coverage(shapes, ratios, np.array(DEFAULT_SIZES)),
            "default": coverage(shapes, np.array(DEFAULT_RATIOS), np.array(DEFAULT_SIZES)),
        },
        groups=[[classes[label] for label in group] for group in groups],
        regroup=settings.regroup,
        from_reviews=_are_reviews(from_station),
    )
    with output_folder(out, "cluster") as folder:
        priors.save(folder)
        (folder / "shapes.png").write_bytes(render(plot_shapes(by_class, priors), "png"))
    note(
        f"cluster: working scale {priors.scale:g}; {len(ratios)} anchor ratios fit "
        f"{priors.coverage['clustered'].share:.1%} of the boxes, where the default ones fit "
        f"{priors.coverage['default'].share:.1%}"
    )
    return priors


def _scale(shapes: Floats, labels: Integers, from_station: Flags, share: float) -> float:
    """The working scale, which a station's boxes may raise but never lower.

    They are the last model's own, so they are loose, and say nothing of its smallest defects.
    """
    if _are_reviews(from_station):
        return 1.0
    labelled = working_scale(shapes[~from_station], labels[~from_station], share)
    return max(labelled, working_scale(shapes, labels, share))


def _are_reviews(from_station: Flags) -> bool:
    return bool(from_station.any() and (~from_station).sum() < FEWEST_BOXED)


def _training(folder: Path) -> tuple[Boxes, Integers, list[str], Flags]:
    """The training boxes unless they are too few, their labels, the classes, and a station's."""
    dataset = Dataset(folder)
    require_enough_images(dataset)
    records = dataset.split("train") if has_enough_boxes(dataset) else []
    from_station = np.array([bool(record.roll) for record in records for _ in record.boxes], bool)
    return *all_boxes(records), dataset.info.classes, from_station
