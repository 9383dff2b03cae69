"""Reads params.yaml, lays it over the packaged defaults, and checks it."""

import difflib
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from weftscan.common.errors import UserError
from weftscan.common.files import write_atomically
from weftscan.common.settings import Section, Seed
from weftscan.data.augment.settings import AugmentSettings
from weftscan.data.synthetic.settings import SampleSettings
from weftscan.evaluation.settings import CompareSettings, EvaluateSettings
from weftscan.formats.settings import IngestSettings
from weftscan.kubeflow.settings import KubeflowSettings, PodSettings
from weftscan.methods import METHODS, check_method_name
from weftscan.methods.common.settings import MethodSettings
from weftscan.priors.settings import ClusterSettings
from weftscan.registry.settings import RegisterSettings
from weftscan.rolls.settings import GradeSettings
from weftscan.station.settings import StationSettings
from weftscan.training.settings import TrainSettings

DEFAULTS = Path(__file__).parent / "defaults"


class Params(Section):
    """Every setting. The methods' own sections are gathered in `by_method`."""

    data: str
    methods: Annotated[list[str], Field(min_length=1)]
    seed: Seed
    sample: SampleSettings
    ingest: IngestSettings
    augment: AugmentSettings
    cluster: ClusterSettings
    train: TrainSettings
    evaluate: EvaluateSettings
    compare: CompareSettings
    registration: RegisterSettings = Field(alias="register")  # classes have a `register`
    grade: GradeSettings
    station: StationSettings
    kubeflow: KubeflowSettings
    by_method: dict[str, MethodSettings]

    @property
    def methods_that_need_boxes(self) -> list[str]:
        return [name for name in self.methods if self.by_method[name].needs_boxes]

    def pod_of(self, method: str) -> PodSettings:
        """The resources of the pod that trains this method."""
        section = f"kubeflow.by_method.{method}"
        changes = self.kubeflow.by_method.get(method, {})
        values = _overlay(self.kubeflow.train.model_dump(), changes, "params.yaml", f"{section}.")
        return _validate(PodSettings, values, "params.yaml", section)

    def as_written(self) -> dict[str, Any]:
        """The settings as plain values, in the shape of params.yaml."""
        values = self.model_dump(mode="json", by_alias=True, exclude={"by_method"})
        return values | {n: s.model_dump(exclude_unset=True) for n, s in self.by_method.items()}


def read_yaml(path: Path) -> Any:
    """Read a YAML file into a mapping that remembers its comments."""
    try:
        return parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}.") from error


def write_yaml(path: Path, content: Any) -> None:
    """Save a mapping from `read_yaml`, with its comments."""
    yaml, text = YAML(), io.BytesIO()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(content, text)
    write_atomically(path, text.getvalue())


def parse_yaml(text: bytes, source: str) -> Any:
    try:
        content = YAML().load(text)
    except (YAMLError, ValueError) as error:  # the second for a date such as 2020-13-45
        raise UserError(f"{source} is not valid YAML: {error}") from error
    if not isinstance(content, dict | None):
        raise UserError(f"{source} must hold `key: value` lines.")
    return content or {}


def load_params(path: Path | None = None) -> Params:
    """The settings in `path`, or else the defaults."""
    return parse_params(read_yaml(path) if path else {}, str(path))


def parse_params(given: Mapping[str, Any], source: str) -> Params:
    """Check `given`, with defaults for what it lacks. Messages call it `source`."""
    values = _overlay(read_yaml(DEFAULTS / "params.yaml"), given, source)
    by_method = {
        name: _validate(kind, values.pop(name), source, name) for name, kind in METHODS.items()
    }
    params = _validate(Params, {**values, "by_method": by_method}, source)
    for name in params.methods:
        check_method_name(name)
        if params.methods.count(name) > 1:
            raise UserError(f"{source}: `methods` lists {name} twice. Remove one.")
    for name in params.kubeflow.by_method:
        check_method_name(name)
        params.pod_of(name)
    return params


def _overlay(
    defaults: Mapping[str, Any], given: Mapping[str, Any], source: str, prefix: str = ""
) -> dict[str, Any]:
    if not defaults:  # its keys are the user's
        return dict(given)
    merged = dict(defaults)
    for key, value in given.items():
        if key not in defaults:
            close = difflib.get_close_matches(str(key), defaults, n=1)
            hint = f"Did you mean `{prefix}{close[0]}`?" if close else f"Use {', '.join(defaults)}."
            raise UserError(f"{source}: unknown setting `{prefix}{key}`. {hint}")
        if isinstance(defaults[key], Mapping) and isinstance(value, Mapping | None):
            value = _overlay(defaults[key], value or {}, source, f"{prefix}{key}.")
        merged[key] = value
    return merged


def _validate[Model: BaseModel](
    kind: type[Model], values: Any, source: str, *section: str
) -> Model:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        path = [*section, *(str(part) for part in first["loc"] if str(part).isidentifier())]
        raise UserError(
            f"{source}: `{'.'.join(path)}` can't be {first['input']!r}. {first['msg']}."
        ) from error
