from pathlib import Path

from weftscan.common.files import digest
from weftscan.common.stored import Stored


def model_name(name: str, synthetic: bool) -> str:
    """Generated cloth has a name of its own, so a toy never stands as champion on real cloth."""
    return f"{name}-sample" if synthetic else name


def cached_bundle(cache: Path, bundle_id: str) -> Path:
    """The cache goes by content, so it is never stale."""
    return cache / digest(bundle_id)


class Registration(Stored):
    FILE = "registration.json"
    MADE_BY = "register"

    name: str
    version: int  # that holds this run's winner
    champion: int | None
    decision: str  # in words that follow "this model"
    reasons: list[str]
