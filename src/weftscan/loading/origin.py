"""Where a bundle came from, so that a report can name the model also away from its registry."""

from pathlib import Path
from typing import Any, NamedTuple, Self

from weftscan.common.errors import UserError
from weftscan.common.files import digest
from weftscan.common.stored import Stored
from weftscan.inference.bundle import LOOK_GRAPHS
from weftscan.inference.identity import ORIGIN, bundle_id


class FoundBundle(NamedTuple):
    folder: Path
    name: str  # for a report, such as "weftscan version 3"


class Origin(Stored):
    """What an exported bundle was called, and what it held when it was exported."""

    FILE = ORIGIN
    MADE_BY = "export"

    name: str
    bundle_id: str
    graphs_id: str
    rules: dict[str, Any]  # the `grade` section of the workspace that it came from, if any

    @classmethod
    def of(cls, folder: Path, name: str, rules: dict[str, Any]) -> Self:
        return cls(
            name=name, bundle_id=bundle_id(folder), graphs_id=_graphs_id(folder), rules=rules
        )


def is_changed_export(folder: Path) -> bool:
    """Whether this is an exported bundle in which something has changed since."""
    return (folder / ORIGIN).exists() and Origin.load(folder).bundle_id != bundle_id(folder)


def name_of(folder: Path) -> str:
    """What to call the bundle in this folder. An exported one with a damaged graph is refused."""
    if not (folder / ORIGIN).exists():
        return "a bundle folder"
    origin = Origin.load(folder)
    if origin.bundle_id == bundle_id(folder):
        return origin.name
    if origin.graphs_id != _graphs_id(folder):  # most such graphs would run, and be wrong
        raise UserError(
            f"The ONNX files in {folder} are not those of {origin.name}, which was exported "
            "there. Copy the bundle again."
        )
    return f"{origin.name}, changed since its export"


def _graphs_id(folder: Path) -> str:
    graphs = (folder / name for name in (*LOOK_GRAPHS, *LOOK_GRAPHS.values()))
    return digest(*(graph.read_bytes() for graph in graphs if graph.exists()))
