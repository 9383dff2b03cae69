"""The run goes into MLflow, and its winner into the model registry. Repeating it adds nothing."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder
from weftscan.common.settings import RegisterSettings
from weftscan.evaluation.evaluated import BUNDLE, Evaluated, Leaderboard
from weftscan.evaluation.scores import Scores
from weftscan.registry.packaging import save_pyfunc
from weftscan.registry.registration import Registration, model_name
from weftscan.registry.store import Store
from weftscan.registry.tracking import track
from weftscan.registry.versions import CHALLENGER, CHAMPION, RegisteredModel


def register(
    comparison: Path,
    evaluated: list[Path],
    out: Path,
    store: Store,
    settings: RegisterSettings,
    *,
    params: Mapping[str, Any],
    provenance: Mapping[str, str],
) -> Registration:
    """Write `registration.json`. `params` and `provenance` are logged as parameters and tags."""
    board = Leaderboard.load(comparison)
    methods = {entry.scores.bundle_id: entry for entry in map(Evaluated.load, evaluated)}
    if methods.keys() != {standing.bundle_id for standing in board.standings}:
        raise UserError(f"{comparison} compares other models than these. Run `compare` again.")
    winner = methods[board.standings[0].bundle_id]
    name = model_name(settings.name, board.synthetic)

    with output_folder(out, "register") as folder, store.connect() as client:
        run = track(client, store, name, comparison, list(methods.values()), params, provenance)
        model = RegisteredModel(client, name)
        version = model.holding(winner.scores.bundle_id)
        news = "is already registered" if version else "is registered"
        if version is None:
            with tempfile.TemporaryDirectory() as draft:
                save_pyfunc(winner.folder / BUNDLE, Path(draft) / "model")
                version = model.add(run, Path(draft) / "model", winner.scores)
        decision = _place(model, version, winner.scores, settings.floor)
        registration = Registration(
            name=name, version=version, champion=model.aliases().get(CHAMPION), decision=decision
        )
        registration.save(folder)
    note(f"register: {board.winner} {news} as version {version} of {name}")
    return registration


def _place(model: RegisteredModel, version: int, scores: Scores, floor: float) -> str:
    """Give the version its alias, and say why."""
    champion = model.aliases().get(CHAMPION)
    reached = scores.splits["val"].measures["map10"] or 0.0
    if champion is None and reached >= floor:
        model.promote(version)
        champion = version
    if champion == version:
        return "is the champion"
    model.set_alias(CHALLENGER, version)
    if champion:
        return f"is the challenger, as version {champion} is champion"
    return f"is the challenger, as its validation mAP at IoU 0.1 is {reached:.2f}, under {floor:g}"
