"""The details by which a buyer knows a roll."""

from typing import Annotated

from pydantic import AfterValidator

from weftscan.common.files import shown
from weftscan.common.names import tidy
from weftscan.common.stored import Stored

Text = Annotated[str, AfterValidator(lambda typed: tidy(shown(typed)))]


class Order(Stored):
    """`order.json`. Each detail is free text, and is empty where nobody gave it."""

    FILE = "order.json"
    MADE_BY = "roll"

    roll: Text = ""  # its name, where that is not the name of its frames' folder
    customer: Text = ""
    order: Text = ""
    lot: Text = ""
    style: Text = ""  # as the buyer calls the fabric

    @property
    def details(self) -> dict[str, str]:
        """Those that were given, by name."""
        return self.model_dump(exclude_defaults=True, exclude={"format_version"})
