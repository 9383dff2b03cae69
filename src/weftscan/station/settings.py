"""The `station` section of params.yaml."""

from typing import Annotated

from pydantic import Field

from weftscan.common.settings import Section
from weftscan.station.signals.settings import SignalSettings

LEAST_DISK_GB = 1  # two copies of a model must fit many times over, or they would oust the rolls


class StationSettings(Section):
    disk_gb: Annotated[float, Field(ge=LEAST_DISK_GB)]
    keep_cloth: bool
    signals: SignalSettings
