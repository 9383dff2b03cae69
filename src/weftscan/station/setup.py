"""How a station is set up: all that its command line and settings say."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from weftscan.common.files import digest
from weftscan.common.settings import Device
from weftscan.params import load_params, read_yaml
from weftscan.rolls.camera import Camera
from weftscan.station.settings import StationSettings
from weftscan.workspace.edits import EditedParams, changes_from_flags
from weftscan.workspace.layout import Workspace


@dataclass(frozen=True)
class Setup:
    sources: list[str]
    cameras: list[Camera]  # one for each source
    data: Path
    settings: StationSettings
    model: str
    workspace: Workspace
    changes: list[str]  # to the settings, as `--set` takes them
    style: str | None = None  # of each roll that a frame starts
    threshold: float | None = None
    check_numbers: bool = True
    device: Device = "auto"

    @property
    def cameras_id(self) -> str:
        """Tells whether a roll that was running can go on: with other cameras, it can't."""
        return digest(json.dumps(list(map(asdict, self.cameras))))


def settings_of(workspace: Workspace, changes: list[str]) -> StationSettings:
    """The workspace's settings for a station, or else the defaults, with these changes."""
    return EditedParams(workspace.own_params, changes_from_flags(changes)).params.station


def assignments_in(path: Path) -> list[str]:
    """A file of settings, which is any part of a params.yaml, as `--set` would take them."""
    load_params(path)  # so that a mistake in it is blamed on it

    def walk(prefix: str, section: Mapping[str, Any]) -> Iterator[str]:
        for key, value in section.items():
            if isinstance(value, Mapping):
                yield from walk(f"{prefix}{key}.", value)
            else:
                yield f"{prefix}{key}={json.dumps(value, ensure_ascii=False)}"

    return list(walk("", read_yaml(path)))
