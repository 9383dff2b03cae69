"""The base of every JSON file that one step or release writes and another reads."""

import json
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel

from weftscan.common.errors import UserError
from weftscan.common.files import write_json


class Stored(BaseModel):
    """A JSON file with a format version. A file from a newer release is refused."""

    FILE: ClassVar[str]
    MADE_BY: ClassVar[str]  # the step to name when the file is missing

    format_version: int = 1

    def save(self, folder: Path) -> None:
        write_json(folder / self.FILE, self.model_dump(mode="json"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / cls.FILE
        remedy = f"Give a folder written by `weftscan {cls.MADE_BY}`."
        if not path.is_file():
            raise UserError(f"{folder} has no {cls.FILE}. {remedy}")
        try:
            content = json.loads(path.read_bytes())
            if content["format_version"] > cls.model_fields["format_version"].default:
                raise UserError(f"{path} was written by a newer weftscan. Upgrade to open it.")
            return cls.model_validate(content)
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{path} is damaged. {remedy}") from error
