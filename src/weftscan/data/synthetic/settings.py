"""The `sample` section of params.yaml."""

from pydantic import PositiveInt

from weftscan.common.settings import Section


class SampleSettings(Section):
    images: PositiveInt
