"""Finding a backbone's pretrained weights. Nothing ever falls back to random ones."""

import contextlib
import logging
import os
from pathlib import Path

from huggingface_hub import hf_hub_download

from weftscan.common.errors import UserError
from weftscan.methods.common.settings import MethodSettings

HUB_FILE = "model.safetensors"
BAKED_VARIABLE = "WEFTSCAN_WEIGHTS"  # a folder that is tried first; the images set it


def find_weights(settings: MethodSettings, folder: str | None) -> dict[str, Path]:
    """A method's backbones' weights, from the user's folder or else from Hugging Face."""
    return {backbone: _find(backbone, folder) for backbone in settings.backbones()}


def _find(backbone: str, folder: str | None) -> Path:
    remedy = (
        f"Save https://huggingface.co/timm/{backbone}/resolve/main/{HUB_FILE} as "
        f"FOLDER/{backbone}.safetensors, and pass --set train.weights=FOLDER."
    )
    if folder:
        path = Path(folder).expanduser() / f"{backbone}.safetensors"
        if not path.is_file():
            raise UserError(f"train.weights: {path.absolute()} does not exist. {remedy}")
        return path
    if baked := os.environ.get(BAKED_VARIABLE):
        path = Path(baked) / f"{backbone}.safetensors"
        if path.is_file():
            return path
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it warns at each retry
    with contextlib.suppress(OSError, ValueError):
        return Path(hf_hub_download(f"timm/{backbone}", HUB_FILE, local_files_only=True))
    try:
        return Path(hf_hub_download(f"timm/{backbone}", HUB_FILE))
    except Exception as error:  # the hub's HTTP client raises many kinds, with no common base
        raise UserError(
            f"The pretrained weights of {backbone} can't be fetched from Hugging Face "
            f"({type(error).__name__}). Check its name and the network. Offline: {remedy}"
        ) from error
