"""The `register` step: it logs the run in MLflow, and puts its winner to the gate, once."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlflow.entities.model_registry import ModelVersion

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import digest, output_folder
from weftscan.data.dataset import Dataset
from weftscan.data.history import HISTORY, history_of, read_history, write_history
from weftscan.evaluation import contest
from weftscan.evaluation.evaluated import BUNDLE, REPORT, EvaluatedMethod, Leaderboard
from weftscan.evaluation.gate import reaches_floor
from weftscan.evaluation.verdict import Verdict
from weftscan.loading.bundles import open_bundle
from weftscan.registry.packaging import save_pyfunc
from weftscan.registry.promotion import Decision, challenge
from weftscan.registry.registration import Registration, model_name
from weftscan.registry.settings import RegisterSettings
from weftscan.registry.store import Store
from weftscan.registry.tracking import track
from weftscan.registry.versions import CHAMPION, RegisteredModel
from weftscan.reports.decision import with_decision


def register(
    comparison: Path,
    evaluated: list[Path],
    dataset_folder: Path,
    out: Path,
    store: Store,
    settings: RegisterSettings,
    seed: int,
    *,
    params: Mapping[str, Any],
    provenance: Mapping[str, str],
) -> Registration:
    """Write `registration.json`, and the report with the gate's decision.

    `params` and `provenance` are logged as parameters and tags.
    """
    board = Leaderboard.load(comparison)
    methods = {entry.scores.bundle_id: entry for entry in map(EvaluatedMethod.load, evaluated)}
    if methods.keys() != {standing.bundle_id for standing in board.standings}:
        raise UserError(f"{comparison} compares other models than these. Run `compare` again.")
    winner = methods[board.standings[0].bundle_id]
    dataset = Dataset(dataset_folder, winner.bundle.task.priors.merged_classes)
    if dataset.info.fingerprint != winner.bundle.data.fingerprint:
        raise UserError(f"{winner.folder} was not trained on {dataset_folder}. Give its data set.")
    name = model_name(settings.name, board.synthetic)

    with (
        output_folder(out, "register") as folder,
        store.connect() as client,
        tempfile.TemporaryDirectory() as scratch,
    ):
        runs = track(client, store, name, comparison, list(methods.values()), params, provenance)
        model = RegisteredModel(client, name)
        known = model.holding(winner.scores.bundle_id)
        version = known or _add(model, runs.winner, winner, dataset, Path(scratch) / "model")

        def judge(champion: int | None) -> Verdict:
            if champion is None:
                return Verdict(checks=[reaches_floor(winner.scores, settings.floor)])
            holder = model.find(str(champion))
            return contest.judge(
                open_bundle(winner.folder / BUNDLE),
                open_bundle(model.fetch(holder, Path(scratch))),
                dataset,
                _test_images(model, holder),
                board.measure,
                winner.scores.match_iou,
                settings.gate,
                seed,
            )

        terms = digest(settings.model_dump_json(), board.measure)
        decision = challenge(model, version, judge, terms, settings.promotion == "auto")
        champion = model.aliases().get(CHAMPION)
        registration = Registration(
            name=name,
            version=version,
            champion=champion,
            decision=_standing(version, champion, decision),
            reasons=[check.reason for check in decision.checks],
        )
        registration.save(folder)
        headline = f"Version {version} of {name} {registration.decision}."
        page = with_decision((comparison / REPORT).read_text("utf-8"), headline, decision.checks)
        (folder / REPORT).write_text(page, "utf-8")
        client.log_artifact(runs.pipeline, str(folder / REPORT))
    news = "is already registered" if known else "is registered"
    note(f"register: {board.winner} {news} as version {version} of {name}")
    return registration


def _add(
    model: RegisteredModel, run: str, winner: EvaluatedMethod, dataset: Dataset, draft: Path
) -> int:
    """Register the winner as a new version, with the splits of its data."""
    save_pyfunc(winner.folder / BUNDLE, draft)
    traced = read_history(dataset.folder / HISTORY)
    write_history(draft / HISTORY, history_of(dataset.records, traced))
    return model.add(run, draft, winner.scores)


def _test_images(model: RegisteredModel, version: ModelVersion) -> set[str]:
    """The SHA-256 of each test image in the data set that a version was made from."""
    with tempfile.TemporaryDirectory() as folder:
        history = read_history(model.download(version, HISTORY, Path(folder)))
    return {sha256 for sha256, placed in history.items() if placed.split == "test"}


def _standing(version: int, champion: int | None, decision: Decision) -> str:
    """Where a version stands, in words that follow "this model"."""
    if version == champion:
        return "is the champion"
    if any(check.needs_a_person for check in decision.checks):
        return f"can't be judged by the gate, and waits for a person's `weftscan promote {version}`"
    if decision.outcome == "waiting":
        return f"has passed the gate, and waits for `weftscan promote {version}`"
    if decision.outcome == "promoted":
        return "has been champion before, and returns only by `weftscan promote`"
    against = f" in favour of version {decision.against}" if decision.against else ""
    return f"was refused by the gate{against}"
