"""A study's file: its variants, its seeds, and the published figures to show beside them."""

import itertools
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, StrictFloat, ValidationError, field_validator
from ruamel.yaml import YAML

from weftscan.common.errors import UserError
from weftscan.common.settings import Section, Seed
from weftscan.methods import METHODS
from weftscan.params import DEFAULTS, read_yaml
from weftscan.reports.wording import MEASURE_NAMES, OF_GOOD_CLOTH

SHIPPED = DEFAULTS / "studies"
MEASURES = [name for name in MEASURE_NAMES if name not in OF_GOOD_CLOTH]  # which has no draws

Text = Annotated[str, Field(pattern=r"\S", coerce_numbers_to_str=True)]
Settings = Annotated[dict[str, Any], Field(alias="set", default_factory=dict)]  # by dotted key


class Publication(Section):
    """Where the published figures come from."""

    source: Text
    data: Text
    measure: Text


class Variant(Section):
    method: str
    changes: Settings
    published: Annotated[StrictFloat, Field(ge=0, le=1)] | None = None

    @field_validator("method")
    @classmethod
    def _require_a_method(cls, name: str) -> str:
        if name not in METHODS:
            raise ValueError(f"choose from {', '.join(METHODS)}")
        return name


class Study(Section):
    """The first variant is the one that the others are paired with."""

    title: Text
    about: str = ""
    measure: str
    seeds: list[Seed] = Field([0, 1, 2], min_length=1)
    published: Publication | None = None
    changes: Settings
    variants: Annotated[dict[Text, Variant], Field(min_length=1)]

    @field_validator("measure")
    @classmethod
    def _require_a_measure(cls, name: str) -> str:
        if name not in MEASURES:
            raise ValueError(f"choose from {', '.join(MEASURES)}")
        return name

    @field_validator("seeds")
    @classmethod
    def _refuse_repeats(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a repeated seed would hide the noise, so give each once")
        return seeds

    def with_seeds(self, count: int | None) -> Self:
        """The study with so many seeds: its own first, and then the next numbers."""
        if count is None:
            return self
        seeds = itertools.chain(self.seeds, itertools.count(max(self.seeds) + 1))
        return self.model_copy(update={"seeds": list(itertools.islice(seeds, count))})


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}


def find_study(name: str) -> Path:
    """The file of a shipped study, or else the user's file of this name."""
    shipped = shipped_studies()
    if name not in shipped and not Path(name).is_file():
        raise UserError(
            f"There is no study or file `{name}`. Give a YAML file (docs/studies.md), or choose "
            f"from: {', '.join(shipped)}."
        )
    return shipped.get(name, Path(name))


def load_study(path: Path) -> Study:
    content = read_yaml(path)
    variants = content.get("variants")
    if isinstance(variants, dict) and not all(isinstance(name, str) for name in variants):
        spelt = YAML(typ="base").load(path.read_bytes())["variants"]  # 0.10 and null, as written
        content["variants"] = dict(zip(spelt, variants.values(), strict=True))
    try:
        study = Study.model_validate(content)
    except ValidationError as error:
        raise UserError(f"{path}: {_in_words(error)}") from error
    if not study.published and any(v.published is not None for v in study.variants.values()):
        raise UserError(
            f"{path} gives published figures, but not where they are from. Add "
            "`published: {source: ..., data: ..., measure: ...}`."
        )
    return study


def _in_words(error: ValidationError) -> str:
    # A misspelt key is both unknown and missing, and the first says more.
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    key = ".".join(map(str, first["loc"]))
    if first["type"] == "extra_forbidden":
        return f"unknown key `{key}`. docs/studies.md lists the keys."
    if first["type"] == "missing":
        return f"`{key}` is missing. Add it, as in docs/studies.md."
    reason = first["msg"].removeprefix("Value error, ")
    return f"`{key}` can't be {first['input']!r}. {reason[0].upper()}{reason[1:]}."
