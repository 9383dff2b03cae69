"""How a version becomes champion: through the gate, by hand, or by a rollback."""

from collections.abc import Callable

from pydantic import BaseModel

from weftscan.common.errors import UserError
from weftscan.evaluation.verdict import Check, Verdict
from weftscan.registry.changes import Change, succession
from weftscan.registry.lock import locked
from weftscan.registry.versions import CHALLENGER, CHAMPION, RegisteredModel

DECISION_TAG, TERMS_TAG = "gate.decision", "gate.terms"


class Decision(BaseModel):
    """What the gate did with a version, as its tag stores it."""

    outcome: str  # promoted, waiting or refused
    against: int | None  # the champion of that time
    checks: list[Check]


def stored_decision(tags: dict[str, str]) -> Decision | None:
    """The gate's decision in a version's tags, if it has made one."""
    return Decision.model_validate_json(tags[DECISION_TAG]) if DECISION_TAG in tags else None


def challenge(
    model: RegisteredModel,
    version: int,
    judge: Callable[[int | None], Verdict],
    terms: str,
    automatic: bool,
) -> Decision:
    """Put a version to the gate, once for each set of `terms`. `judge` is given the champion."""
    while True:
        tags, champion = model.tags(version), model.aliases().get(CHAMPION)
        # One that was rolled back must not return with next week's run.
        has_reigned = version in {champion, *(change.version for change in model.changes())}
        if has_reigned or tags.get(TERMS_TAG) == terms:
            by_hand = Decision(outcome="promoted", against=None, checks=[])
            return stored_decision(tags) or by_hand
        verdict = judge(champion)  # slow, so it runs outside the lock
        outcome = _outcome(verdict, automatic)
        decision = Decision(outcome=outcome, against=champion, checks=verdict.checks)
        with locked(model.client, model.name):
            if model.aliases().get(CHAMPION) != champion:
                continue  # another run was quicker, and its model is now the one to beat
            model.set_tag(version, DECISION_TAG, decision.model_dump_json())
            if outcome == "promoted":
                why = " ".join(check.reason for check in verdict.checks)
                crown(model, Change(action="gate", version=version, replaced=champion, why=why))
            else:
                model.set_alias(CHALLENGER, version)
            model.set_tag(version, TERMS_TAG, terms)  # last, so that a retry finishes the job
        return decision


def promote(model: RegisteredModel, reference: str, why: str) -> int:
    """Make a version the champion by hand, and give its number."""
    version = int(model.find(reference).version)
    with locked(model.client, model.name):
        champion = model.aliases().get(CHAMPION)
        if champion != version:
            crown(model, Change(action="promote", version=version, replaced=champion, why=why))
    return version


def roll_back(model: RegisteredModel, why: str) -> int:
    """Bring back the champion that the present one replaced, and give its number."""
    with locked(model.client, model.name):
        champion = int(model.find(CHAMPION).version)
        line = succession(model.changes(), champion)
        if len(line) < 2:
            raise UserError(
                f"Version {champion} replaced no champion. Use `weftscan promote VERSION`."
            )
        former = int(model.find(str(line[-2])).version)
        crown(model, Change(action="rollback", version=former, replaced=champion, why=why))
    return former


def _outcome(verdict: Verdict, automatic: bool) -> str:
    if verdict.passed:
        return "promoted" if automatic else "waiting"
    return "waiting" if verdict.needs_a_person else "refused"


def crown(model: RegisteredModel, change: Change) -> None:
    """Move the alias, and record the change. The caller holds the model's lock."""
    model.set_alias(CHAMPION, change.version)
    model.record(change)
    if model.aliases().get(CHALLENGER) == change.version:
        model.client.delete_registered_model_alias(model.name, CHALLENGER)
