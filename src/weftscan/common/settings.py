"""The base of params.yaml's sections. Each section is defined beside the code that it steers."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
ClassName = Annotated[str, Field(pattern=r"\S", coerce_numbers_to_str=True)]
Device = Literal["auto", "cpu", "cuda"]


class Section(BaseModel):
    """A section of the settings. It refuses unknown keys, and numbers that are not finite."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
