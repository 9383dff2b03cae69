"""Choosing between the CPU and a GPU, without importing torch where there is none."""

import ctypes
from importlib.util import find_spec

from weftscan.common.errors import UserError
from weftscan.common.settings import Device


def use_cuda(device: Device) -> bool:
    """Whether to run on a GPU. That takes torch, which the line and the MLflow model may lack."""
    if device == "cpu":
        return False
    missing = _missing_for_cuda()
    if missing and device == "cuda":
        raise UserError(f"The device is set to cuda, but there is no {missing}. Use auto or cpu.")
    return not missing


def _missing_for_cuda() -> str | None:
    if not _has_cuda_driver():
        return "usable GPU"
    if not find_spec("torch"):
        return "PyTorch here, which comes with the full weftscan package"
    import torch

    return None if torch.cuda.is_available() else "usable GPU"


def _has_cuda_driver() -> bool:
    """Whether NVIDIA's driver sees a GPU. Asking torch would cost every CPU user seconds."""
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False
