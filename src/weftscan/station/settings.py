"""The `station` section of params.yaml."""

from typing import Annotated

from pydantic import Field

from weftscan.common.settings import Section
from weftscan.station.signals.settings import SignalSettings

LEAST_DISK_GB = 1  # so that a slip of the decimal point deletes no reviews


class StationSettings(Section):
    disk_gb: Annotated[float, Field(ge=LEAST_DISK_GB)]
    keep_cloth: bool
    signals: SignalSettings
