"""Choosing between the CPU and a GPU, without importing torch where there is none."""

import ctypes
import os
import re
import warnings
from functools import cache
from importlib.util import find_spec

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.settings import Device

OTHER_BUILD = "Install a build of PyTorch that suits it (for the images: CUDA_INDEX)"


def use_cuda(device: Device) -> bool:
    """Whether to run on a GPU. That takes torch, which the line and the MLflow model may lack."""
    if device == "cpu":
        return False
    if not (driver := _driver_cuda()):
        obstacle = "there is no usable GPU"
    elif not find_spec("torch"):
        obstacle = "there is no PyTorch here, which comes with the full weftscan package"
    elif mismatch := _mismatch(driver):
        obstacle = mismatch
        if device == "auto":
            _note_once(f"Running on the CPU, as {mismatch}.")
    else:
        return True
    if device == "cuda":
        raise UserError(f"The device is set to cuda, but {obstacle}. Or use auto or cpu.")
    return False


def _driver_cuda() -> int | None:
    """The newest CUDA that NVIDIA's driver runs, as 12040 for 12.4, if it sees a GPU.

    Asking torch would cost every CPU user seconds.
    """
    try:
        driver, version = ctypes.CDLL("libcuda.so.1"), ctypes.c_int()
    except OSError:
        return None
    failed = driver.cuInit(0) or driver.cuDriverGetVersion(ctypes.byref(version))
    return None if failed else version.value


def _mismatch(driver: int) -> str | None:
    """Why this build of PyTorch can't use the GPUs that the driver sees, with the remedy."""
    import torch

    if not (built_for := torch.version.cuda):
        return "this PyTorch was built without CUDA. Install its default build to use the GPU"
    if driver // 1000 < int(built_for.split(".")[0]):  # within a major version, any driver will do
        return (
            f"NVIDIA's driver runs CUDA {driver // 1000}.{driver % 1000 // 10} at most, and this "
            f"PyTorch was built for {built_for}. {OTHER_BUILD}, or update the driver"
        )
    with warnings.catch_warnings(action="ignore"):  # torch warns of an old card at length
        if not torch.cuda.is_available():
            return "PyTorch finds no usable GPU"
        used = min(int(os.environ.get("LOCAL_WORLD_SIZE", 1)), torch.cuda.device_count())
        cards = [torch.cuda.get_device_properties(index) for index in range(used)]
    kernels = torch.cuda.get_arch_list()
    for card in cards:
        if not any(_runs_on(kernel, card.major, card.minor) for kernel in kernels):
            return (
                f"the {card.name} has compute capability {card.major}.{card.minor}, and this "
                f"PyTorch has code only for {', '.join(kernels)}. {OTHER_BUILD}"
            )
    return None


def _runs_on(kernel: str, major: int, minor: int) -> bool:
    """`sm_86` runs on 8.6 to 8.9. `compute_86` is compiled by the driver, for any later card."""
    built = divmod(int(re.sub(r"\D", "", kernel)), 10)
    return built <= (major, minor) and (built[0] == major or kernel.startswith("compute"))


@cache
def _note_once(message: str) -> None:
    note(message)
