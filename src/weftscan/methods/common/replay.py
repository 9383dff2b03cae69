"""CUDA graphs. Our layers are so small that launching their kernels takes longer than they do."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

CALLS_BEFORE_RECORDING = 2  # a shape that is seen once would not repay it
MOST_RECORDINGS = 64


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    outputs: Sequence[Tensor]


class Replayed:
    """A function of tensors whose kernels are recorded for each shape, and then launched as one.

    Its kernels must follow from the shapes alone. Call it from one thread, and use the outputs
    before the next call, which may overwrite them. On a CPU it is just the function.
    """

    def __init__(self, function: Callable[..., Sequence[Tensor]]) -> None:
        self._function = function
        self._calls: Counter[tuple[torch.Size, ...]] = Counter()
        self._recordings: dict[tuple[torch.Size, ...], _Recording] = {}

    def __call__(self, *inputs: Tensor) -> Sequence[Tensor]:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self._recordings:
            if not inputs[0].is_cuda or len(self._recordings) >= MOST_RECORDINGS:
                return self._function(*inputs)
            self._calls[shapes] += 1
            if self._calls[shapes] <= CALLS_BEFORE_RECORDING:
                return self._function(*inputs)
            self._recordings[shapes] = self._record(inputs)
        graph, own_inputs, outputs = self._recordings[shapes]
        torch._foreach_copy_(own_inputs, inputs)
        graph.replay()
        return outputs

    def _record(self, examples: Sequence[Tensor]) -> _Recording:
        graph, inputs = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in examples]
        # The recordings never run at once, so they share their working memory.
        pool = next((earlier.graph.pool() for earlier in self._recordings.values()), None)
        with torch.cuda.graph(graph, pool, torch.cuda.Stream(), capture_error_mode="thread_local"):
            return _Recording(graph, inputs, self._function(*inputs))
