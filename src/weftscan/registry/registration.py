from weftscan.common.stored import Stored


def model_name(name: str, synthetic: bool) -> str:
    """Generated cloth has a name of its own, so a toy never stands as champion on real cloth."""
    return f"{name}-sample" if synthetic else name


class Registration(Stored):
    FILE = "registration.json"
    MADE_BY = "register"

    name: str
    version: int  # that holds this run's winner
    champion: int | None
    decision: str  # in words that follow "this model"
    reasons: list[str]
