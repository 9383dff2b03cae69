"""Finding a backbone's pretrained weights. Nothing ever falls back to random ones."""

import contextlib
import logging
from pathlib import Path

from huggingface_hub import hf_hub_download

from weftscan.common.errors import UserError

HUB_FILE = "model.safetensors"


def find_weights(backbone: str | None, folder: str | None) -> Path | None:
    """A timm backbone's weights, from the user's folder or else from Hugging Face."""
    if backbone is None:
        return None
    remedy = (
        f"Save https://huggingface.co/timm/{backbone}/resolve/main/{HUB_FILE} as "
        f"FOLDER/{backbone}.safetensors, and pass --set train.weights=FOLDER."
    )
    if folder:
        path = Path(folder).expanduser() / f"{backbone}.safetensors"
        if not path.is_file():
            raise UserError(f"train.weights: {path.absolute()} does not exist. {remedy}")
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
