"""The shares of the splits, in the `ingest` section of params.yaml."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from weftscan.common.settings import Section


class SplitSettings(Section):
    val: Annotated[float, Field(gt=0, lt=1)]
    test: Annotated[float, Field(gt=0, lt=1)]

    @model_validator(mode="after")
    def _leave_some_for_training(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test together must be less than 1")
        return self
