"""The id by which a bundle is registered, cached and named in reports."""

from pathlib import Path

from weftscan.common.files import digest
from weftscan.inference.bundle import WEIGHTS, Bundle


def bundle_id(folder: Path) -> str:
    """Equal for bundles that hold the same model, wherever and whenever they were made."""
    return digest((folder / Bundle.FILE).read_bytes(), (folder / WEIGHTS).read_bytes())
