"""One prediction for a file of several pages, as if each lay under the one before."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weftscan.inference.result import Detections, Prediction


def stack_pages(pages: Sequence[Prediction]) -> Prediction:
    """Join the pages' predictions. They are made apart, or a seam might be taken for a bar."""
    if len(pages) == 1:
        return pages[0]
    moved, top = [], 0
    for page in pages:
        offset = np.array([0, top, 0, top], np.float32)
        moved.append(page.detections.with_boxes(page.detections.boxes + offset))
        top += page.height
    problem = next((page.problem for page in pages if page.problem), None)
    masks = [page.mask for page in pages if page.mask is not None]
    mask = np.vstack(masks) if masks else None
    return replace(
        pages[0],
        height=top,
        defective=any(page.defective for page in pages),
        score=max(page.score for page in pages),
        detections=Detections.none() if problem else Detections.concatenate(moved).best_first(),
        mask=np.zeros_like(mask) if problem and mask is not None else mask,
        problem=problem,
    )
