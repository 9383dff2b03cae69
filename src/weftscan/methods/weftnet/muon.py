"""Muon (Jordan et al., 2024): a layer's momentum is orthogonalised, so it learns in all directions.

Steps are a share of the layer's norm, which stays fixed. Batch norm follows, so only the direction
matters, and one rate suits pretrained layers of any scale.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
FEWEST_CHANNELS = 16
# Quintics that take every singular value to about 1.
NEWTON_SCHULZ = (
    (4.0848, -6.8946, 2.9270),
    (3.7418, -5.5913, 2.3037),
    (2.8769, -3.1427, 1.2046),
    (2.8366, -3.0525, 1.2012),
)


def is_matrix(weight: Tensor) -> bool:
    """Whether Muon suits this weight: any convolution's but a stem, a head or a depthwise one."""
    return weight.ndim == 4 and weight.shape[0] > FEWEST_CHANNELS <= weight.shape[1]


class MuonWithAdamW(torch.optim.AdamW):
    """Groups with `muon` set take Muon's steps, and the others AdamW's."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"] if group.get("muon") else ():
                if weight.grad is not None:
                    self._turn(weight, weight.grad, group["lr"])
                    weight.grad = None  # so that AdamW passes over it
        return super().step(closure)

    def _turn(self, weight: Tensor, gradient: Tensor, rate: float) -> None:
        state = self.state[weight]
        if not state:  # AdamW looks for `step` when it loads a checkpoint
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
        update, norm = _orthogonalise(ahead.flatten(1)).reshape(weight.shape), weight.norm()
        weight.sub_(update * (rate * norm / (update.norm() + 1e-12)))
        weight.mul_(norm / weight.norm())


def _orthogonalise(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    if matrix.is_cuda or torch.cpu._is_avx512_bf16_supported():
        matrix = matrix.bfloat16()
    for linear, cubic, quintic in NEWTON_SCHULZ:
        gram = matrix @ matrix.T
        higher = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, higher, matrix, beta=linear)
    return matrix.float()
