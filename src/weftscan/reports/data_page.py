"""The `ingest` step's page: what the data holds, and what is wrong with it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from weftscan.data.dataset import SPLITS, Dataset, Record, all_boxes
from weftscan.imaging.boxes import sizes
from weftscan.reports.drawing import LABELLED, Closeup, tint
from weftscan.reports.pages import jpeg_uri, render_page

DATA_PAGE = "data.html"
EXAMPLES = 6
CLASSES_SHOWN, STYLES_SHOWN, GROUPS_SHOWN, PROBLEMS_SHOWN = 40, 40, 6, 500
SIDE = 180
LENGTH_EDGES = 2 ** np.arange(1, 14)  # pixels


def data_page(dataset: Dataset, summary: dict[str, Any]) -> str:
    own = [record for record in dataset.records if not record.drawn]
    drawn = [record for record in dataset.records if record.drawn]
    good = [record for record in own if record.is_good]
    by_label = _sort_by(own, lambda record: set(record.labels.tolist()))
    by_verdict = _sort_by(own, lambda record: [] if record.is_located else [record.verdict_label])
    by_style = _sort_by(own, lambda record: [record.style])
    by_group = _sort_by(own, lambda record: [record.group])
    groups = sorted((one for one in by_group.values() if len(one) > 1), key=len, reverse=True)
    verdict_labels = [k for k in (*range(len(dataset.info.classes)), None) if k in by_verdict]
    return render_page(
        "data.html",
        info=dataset.info,
        summary=summary,
        splits=SPLITS,
        known=Counter(record.known for record in own),
        presumed=sum(record.presumed for record in own),
        classes=[
            _describe_class(dataset, label, by_label[label], rank < CLASSES_SHOWN)
            for rank, label in enumerate(sorted(by_label))
        ],
        verdicts=[
            _describe_verdicts(dataset, label, by_verdict[label], rank < CLASSES_SHOWN)
            for rank, label in enumerate(verdict_labels)
        ],
        styles=[
            _describe_style(dataset, by_style[name], drawn, rank < STYLES_SHOWN)
            for rank, name in enumerate(dataset.info.styles)
        ],
        edges=LENGTH_EDGES.tolist(),
        good=_count_splits(good),
        drawn=len(drawn),
        drawn_examples=[_closeup(dataset, r, r.labels[0]) for r in _spread(drawn, 2 * EXAMPLES)],
        image_sizes=Counter((r.width, r.height) for r in own).most_common(),
        grouped=(len(groups), sum(map(len, groups))),
        groups=[
            (len(members), [_middle(dataset, record) for record in _spread(members)])
            for members in groups[:GROUPS_SHOWN]
        ],
        problems=summary["problems"][:PROBLEMS_SHOWN],
    )


def _sort_by[Key](
    records: list[Record], keys: Callable[[Record], Iterable[Key]]
) -> dict[Key, list[Record]]:
    """The records under each of their keys."""
    found = defaultdict(list)
    for record in records:
        for key in keys(record):
            found[key].append(record)
    return found


def _count_splits(records: Iterable[Record]) -> Counter[str]:
    return Counter(record.split for record in records)


def _describe_style(
    dataset: Dataset, records: list[Record], drawn: list[Record], with_examples: bool
) -> dict[str, Any]:
    name, good = records[0].style, [record for record in records if record.is_good]
    return {
        "name": name,
        "good": _count_splits(good),
        "defective": _count_splits(record for record in records if not record.is_good),
        "drawn": sum(record.style == name for record in drawn),
        "examples": [_middle(dataset, r) for r in _spread(good or records) if with_examples],
    }


def _describe_verdicts(
    dataset: Dataset, label: int | None, records: list[Record], with_examples: bool
) -> dict[str, Any]:
    return {
        "name": "defective, of no class" if label is None else dataset.info.classes[label],
        "counts": _count_splits(records),
        "examples": [_whole(dataset, record) for record in _spread(records) if with_examples],
    }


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
        "examples": [_closeup(dataset, r, label) for r in _spread(records) if with_examples],
    }


def _spread(records: list[Record], count: int = EXAMPLES) -> list[Record]:
    """A few records from all over the list."""
    return records[:: max(1, len(records) // count)][:count]


def _closeup(dataset: Dataset, record: Record, label: int) -> tuple[Record, str]:
    """A picture of a defect of this class."""
    sample, boxes = dataset.sample(record), record.boxes[record.labels == label]
    view = Closeup(sample.pixels, boxes[0], SIDE)
    if sample.mask is not None and not record.drawn:  # a tint would hide how faint a drawn one is
        tint(view.picture, view.cut(sample.mask == label + 1), LABELLED)
    view.draw(boxes, LABELLED)
    return record, jpeg_uri(view.picture)


def _middle(dataset: Dataset, record: Record) -> tuple[Record, str]:
    """A picture of the cloth in the image's middle, near enough to show the weave."""
    centre = np.array([record.width, record.height]) / 2
    half = min(*centre, SIDE)
    view = Closeup(dataset.pixels(record), np.r_[centre - half, centre + half], SIDE, surround=1)
    return record, jpeg_uri(view.picture)


def _whole(dataset: Dataset, record: Record) -> tuple[Record, str]:
    """A picture of the whole image, as its defect may be anywhere."""
    frame = np.array([0, 0, record.width, record.height])
    return record, jpeg_uri(Closeup(dataset.pixels(record), frame, 2 * SIDE).picture)
