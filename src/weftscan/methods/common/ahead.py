"""Drawing training examples in other processes, so that a GPU need not wait for them."""

import itertools
import multiprocessing
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import torch
from torch.utils.data import DataLoader, Dataset


class _Numbered(Dataset[Any]):
    def __init__(self, draw: Callable[[int], Any]) -> None:
        self._draw = draw

    def __getitem__(self, number: int) -> Any:
        return self._draw(number)


def drawn_ahead[Drawn](
    draw: Callable[[int], Drawn], first: int, stride: int, loaders: int
) -> Iterator[Drawn]:
    """Endlessly give `draw` of each number. Each of the `loaders` works on a copy of `draw`."""
    if loaders:  # or each would import torch anew
        multiprocessing.set_forkserver_preload(["weftscan.training.trainer"])
    loader = DataLoader(
        _Numbered(draw),
        batch_size=None,
        sampler=itertools.count(first, stride),
        num_workers=loaders,
        pin_memory=loaders > 0 and torch.cuda.is_available(),
        worker_init_fn=_use_one_core,
        generator=torch.Generator(),  # the global one must not depend on when a run resumed
    )
    return iter(loader)


def _use_one_core(_: int) -> None:
    cv2.setNumThreads(1)
