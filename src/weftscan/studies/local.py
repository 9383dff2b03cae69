"""`weftscan study`: check everything, ingest once, and let DVC run the trials that are left."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder, shown
from weftscan.data.history import HISTORY
from weftscan.params import Params, load_params
from weftscan.registry.store import Store
from weftscan.reports.wording import number
from weftscan.studies.bench import Bench
from weftscan.studies.definition import Study
from weftscan.studies.experiments import Ended, experiments
from weftscan.studies.records import Outcome, Records
from weftscan.studies.report import Results
from weftscan.studies.trials import Trial, accept_dataset, keeps_the_split, plan_trials
from weftscan.workspace.creation import check_place
from weftscan.workspace.edits import Changes, EditedParams
from weftscan.workspace.inputs import check_machine
from weftscan.workspace.layout import Workspace
from weftscan.workspace.lock import locked
from weftscan.workspace.pipeline import quiet_dvc, reproduce


def run_study(
    study: Study,
    source: Path,
    workspace: Workspace,
    data: list[Path],
    out: Path,
    *,
    preset: Changes,
    flags: Changes,
    jobs: int,
) -> Results:
    """Run the study in the file `source`. Its page in `out` is written anew as each trial ends."""
    check_place(workspace, data)
    own = EditedParams(workspace.params, {}).params
    trials = plan_trials(study, str(source), EditedParams(workspace.params, preset).params, flags)
    trials = [_with_found_weights(trial, workspace) for trial in trials]
    params = trials[0].params
    folders = [folder.absolute() for folder in data or _own_data(workspace, params)]
    _check_folders(folders, out)
    for trial in trials[: len(study.variants)]:
        check_machine(workspace, trial.params)
    splits = b"" if data else _own_splits(workspace, own, params)

    bench, store, out = Bench.of(workspace), Store.of(workspace.root), out.absolute()
    with locked(bench) as lock, quiet_dvc():
        # A run must not change the workspace's data while it is read.
        with locked(workspace) if folders and not data else contextlib.nullcontext():
            bench.set_up(params, folders, splits)
            _reproduce(bench, lock, "ingest")
        dataset_id = accept_dataset(study, trials, bench.dataset)
        with store.connect() as client:
            records = Records(client, store, params.registration.name)
            keyed = [(trial.key(dataset_id), trial) for trial in trials]
            called = ", ".join(shown(folder.name) for folder in folders) or "generated cloth"
            results = Results(study, called, keyed, records.find(key for key, _ in keyed))
            with output_folder(out, "study") as folder:
                results.write(folder)
            if left := results.unfinished:
                _reproduce(bench, lock, "augment", "cluster")  # once, and not in every experiment
                note(f"study: {len(left)} of {len(trials)} trials to run; results go to {out}")
                with experiments(bench, lock, left, jobs) as ending:
                    _collect(ending, results, records, shown(source.stem), out)
    return results


def _collect(
    ending: Iterator[Ended], results: Results, records: Records, name: str, out: Path
) -> None:
    """Add each experiment to MLflow and to the page as it ends."""
    trials, measure = results.unfinished, results.study.measure
    for count, (key, evaluated, failure) in enumerate(ending, 1):
        if evaluated:
            records.add(key, trials[key], evaluated, name)
            outcome = results.outcomes[key] = Outcome.load(evaluated)
            said = f"{measure} {number(outcome.scores.splits['test'].measures.get(measure))}"
        else:
            results.failures[key], said = failure, "failed"
        results.write(out)
        note(f"study: {count} of {len(trials)}: {trials[key]}: {said}")


def _reproduce(bench: Bench, lock: IO[bytes], *stages: str) -> None:
    with bench.open() as repo:
        reproduce(repo, lock, *stages)


def _own_data(workspace: Workspace, params: Params) -> list[Path]:
    """The folder that the settings name, or none if that is the generated cloth's."""
    if params.data == load_params().data:
        return []
    if not (folder := workspace.root / params.data).exists():
        raise UserError(f"{folder} is missing. Run `dvc pull`, or give the study DATA.")
    return [folder]


def _own_splits(workspace: Workspace, own: Params, params: Params) -> bytes:
    """The workspace's record of its splits, unless the study asks for others."""
    path = workspace.root / HISTORY
    return path.read_bytes() if keeps_the_split(own, params) and path.is_file() else b""


def _check_folders(data: list[Path], out: Path) -> None:
    for folder in data:
        if not folder.exists():
            raise UserError(f"{folder} does not exist. Give a folder of images, or a zip file.")
        if out.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"{out} lies inside {folder}, which is never changed. Change --out.")


def _with_found_weights(trial: Trial, workspace: Workspace) -> Trial:
    """Experiments run in folders of their own, where a relative path would lead nowhere."""
    if not (weights := trial.params.train.weights):
        return trial
    return trial.with_training(weights=str((workspace.root / Path(weights).expanduser()).resolve()))
