"""The `ingest` step's page: what the data holds, and what is wrong with it."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from weftscan.data.dataset import SPLITS, Dataset, Record, all_boxes
from weftscan.imaging.boxes import sizes
from weftscan.reports.drawing import LABELLED, Closeup, tint
from weftscan.reports.pages import jpeg_uri, render_page

DATA_PAGE = "data.html"
EXAMPLES, CLASSES_SHOWN, GROUPS_SHOWN, PROBLEMS_SHOWN = 6, 40, 6, 500
SIDE = 180
LENGTH_EDGES = 2 ** np.arange(1, 14)  # pixels


def data_page(dataset: Dataset, summary: dict[str, Any]) -> str:
    by_label, by_group = defaultdict(list), defaultdict(list)
    for record in dataset.records:
        by_group[record.group].append(record)
        for label in set(record.labels.tolist()) or [None]:
            by_label[label].append(record)
    groups = sorted((own for own in by_group.values() if len(own) > 1), key=len, reverse=True)
    labels = [label for label in range(len(dataset.info.classes)) if label in by_label]
    return render_page(
        "data.html",
        info=dataset.info,
        summary=summary,
        splits=SPLITS,
        classes=[
            _describe_class(dataset, label, by_label[label], rank < CLASSES_SHOWN)
            for rank, label in enumerate(labels)
        ],
        edges=LENGTH_EDGES.tolist(),
        good=Counter(record.split for record in by_label[None]),
        good_examples=[_example(dataset, record, None) for record in _spread(by_label[None])],
        image_sizes=Counter((r.width, r.height) for r in dataset.records).most_common(),
        grouped=(len(groups), sum(map(len, groups))),
        groups=[
            (len(own), [_example(dataset, record, None) for record in _spread(own)])
            for own in groups[:GROUPS_SHOWN]
        ],
        problems=summary["problems"][:PROBLEMS_SHOWN],
    )


def _describe_class(
    dataset: Dataset, label: int, records: list[Record], with_examples: bool
) -> dict[str, Any]:
    boxes, labels = all_boxes(records)
    shapes = sizes(boxes[labels == label])
    lengths = np.bincount(
        np.searchsorted(LENGTH_EDGES[:-1], shapes.max(1)), None, len(LENGTH_EDGES)
    )
    return {
        "name": dataset.info.classes[label],
        "counts": Counter(r.split for r in records for own in r.labels.tolist() if own == label),
        "median": np.median(shapes, axis=0).tolist(),
        "lengths": lengths.tolist(),
        "examples": [_example(dataset, r, label) for r in _spread(records) if with_examples],
    }


def _spread(records: list[Record]) -> list[Record]:
    return records[:: max(1, len(records) // EXAMPLES)][:EXAMPLES]


def _example(dataset: Dataset, record: Record, label: int | None) -> tuple[Record, str]:
    """A defect of this class, or else the image's middle."""
    sample = dataset.sample(record)
    if label is None:
        centre, half = np.array([record.width, record.height]) / 2, min(sample.pixels.shape[:2]) / 2
        view = Closeup(sample.pixels, np.r_[centre - half, centre + half], SIDE, surround=1)
    else:
        view = Closeup(sample.pixels, record.boxes[record.labels == label][0], SIDE)
        if sample.mask is not None:
            tint(view.picture, view.cut(sample.mask == label + 1), LABELLED)
        view.draw(record.boxes[record.labels == label], LABELLED)
    return record, jpeg_uri(view.picture)
