"""What the gate says of a challenger."""

from pydantic import BaseModel


class Check(BaseModel):
    """One of the gate's rules, and why it was or was not met."""

    passed: bool
    reason: str
    needs_a_person: bool = False  # it failed because the gate can't tell which model is better


class Verdict(BaseModel):
    """All the checks of one challenger."""

    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def needs_a_person(self) -> bool:
        return any(check.needs_a_person for check in self.checks)
