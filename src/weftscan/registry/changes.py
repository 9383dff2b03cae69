"""The record of who changed the champion, when and why."""

import getpass
import os
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, Field


def _who() -> str:
    account = getpass.getuser()
    login = os.environ.get("MLFLOW_TRACKING_USERNAME", account)
    return account if login == account else f"{account} as {login}"


class Change(BaseModel):
    """One change of champion."""

    action: Literal["gate", "promote", "rollback", "learn"]
    version: int  # the champion from then on
    replaced: int | None
    why: str
    who: str = Field(default_factory=_who)
    when: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))


def succession(changes: list[Change], champion: int) -> list[int]:
    """The champions up to the present one, without those that were rolled back."""
    line: list[int] = []

    def append(version: int | None) -> None:
        if version is not None and line[-1:] != [version]:
            line.append(version)

    for change in changes:
        append(change.replaced)  # it may have been promoted in MLflow's own pages
        if change.action == "rollback":
            line.pop()
        append(change.version)
    append(champion)
    return line
