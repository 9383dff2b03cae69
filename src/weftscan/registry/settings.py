"""The `register` section of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field

from weftscan.common.settings import Section, Share
from weftscan.evaluation.settings import GateSettings


class RegisterSettings(Section):
    name: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    floor: Share
    promotion: Literal["auto", "manual"]
    gate: GateSettings
