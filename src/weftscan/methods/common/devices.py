"""Choosing between the CPU and a GPU, without importing torch where there is none."""

import ctypes

from weftscan.common.errors import UserError
from weftscan.common.settings import Device


def use_cuda(device: Device) -> bool:
    if device == "cpu":
        return False
    if _has_cuda_driver():
        import torch

        if torch.cuda.is_available():
            return True
    if device == "cuda":
        raise UserError("The device is set to cuda, but there is no usable GPU. Use auto or cpu.")
    return False


def _has_cuda_driver() -> bool:
    """Asking torch would cost every CPU user seconds of import."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False
