"""What `register` reports of a run, and the names under which models are kept."""

from pathlib import Path

from weftscan.common.files import digest
from weftscan.common.stored import Stored


def model_name(name: str, synthetic: bool) -> str:
    """The registered name. Generated cloth has its own, so a toy is never real cloth's champion."""
    return f"{name}-sample" if synthetic else name


def studies_name(name: str) -> str:
    """The MLflow experiment that holds the trials of studies."""
    return f"{name}-studies"


def cached_bundle(cache: Path, bundle_id: str) -> Path:
    """Where a bundle lies in the cache, which goes by content and so is never stale."""
    return cache / digest(bundle_id)


class Registration(Stored):
    """The version that a run registered, and what the gate made of it."""

    FILE = "registration.json"
    MADE_BY = "register"

    name: str
    version: int  # that holds this run's winner
    champion: int | None
    decision: str  # in words that follow "this model"
    reasons: list[str]
