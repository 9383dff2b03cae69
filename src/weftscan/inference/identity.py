"""The id by which a bundle is registered, cached and named in reports."""

from pathlib import Path

from weftscan.common.files import LEARNED_STYLES, digest, list_files, shown
from weftscan.inference.bundle import WEIGHTS, Bundle

ORIGIN = "origin.json"  # says where an exported bundle came from, and decides no result


def model_files(folder: Path) -> list[Path]:
    """The files that make up the model in a bundle, relative to its folder.

    The images that `learn` keeps there decide no result, so they are not among them.
    """
    return [path for path in list_files(folder) if path.parts[0] not in (ORIGIN, LEARNED_STYLES)]


def bundle_id(folder: Path) -> str:
    """A fingerprint of the names and contents of all the model's files."""
    return digest(*(digest(shown(p), (folder / p).read_bytes()) for p in model_files(folder)))


def has_id(folder: Path, expected: str) -> bool:
    """Whether this is the bundle that was registered under that id."""
    return expected == bundle_id(folder) or expected == _first_release_id(folder)


def _first_release_id(folder: Path) -> str:
    """The id that weftscan 0.1.0 gave a bundle, which covers only two of its files."""
    files = (folder / Bundle.FILE, folder / WEIGHTS)
    return digest(*(file.read_bytes() for file in files if file.exists()))
