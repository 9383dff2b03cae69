"""What `run` says at its end: how good the model is, which one is in use, and what to do next."""

import shlex

from weftscan.cli.options import HERE
from weftscan.cli.output import print_json, print_table
from weftscan.common.console import note
from weftscan.evaluation.evaluated import BUNDLE, REPORT, Leaderboard
from weftscan.evaluation.scores import Scores
from weftscan.inference.bundle import Bundle
from weftscan.params import load_params
from weftscan.registry.registration import Registration
from weftscan.reports import wording
from weftscan.reports.summary import in_words
from weftscan.workspace.departures import describe_settings
from weftscan.workspace.layout import Workspace


def print_summary(workspace: Workspace, *, gave_data: bool, as_json: bool) -> None:
    """Describe the finished run. With `as_json`, standard output gets one JSON object alone."""
    winner = workspace.evaluated(Leaderboard.load(workspace.outputs / "comparison").winner)
    scores, styles = Scores.load(winner), list(Bundle.load(winner / BUNDLE).styles)
    registered = Registration.load(workspace.outputs / "registration")
    report = workspace.outputs / "registration" / REPORT

    _print_scores(scores, as_json)
    note(f"Styles: {', '.join(styles)}")
    note(f"Settings: {describe_settings(load_params(workspace.params))}")
    _print_standing(registered)
    note(f"Report: {report}\n\nNext:")
    for line in _next_commands(workspace, scores, registered, gave_data):
        note(f"  {line}")
    if as_json:
        print_json(
            {
                "method": scores.method,
                **registered.model_dump(exclude={"format_version"}),
                **scores.flags,
                "styles": styles,
                "report": str(report),
                **{name: split.measures for name, split in scores.splits.items()},
            }
        )


def _print_scores(scores: Scores, as_json: bool) -> None:
    header = [scores.method, *(wording.SPLIT_NAMES[name] for name in scores.splits)]
    rows = [
        [wording.NAMES[key], *(wording.figure(split, key) for split in scores.splits.values())]
        for key in wording.key_figures(scores)
    ]
    note("")
    print_table(header, rows, to_notes=as_json)
    note("")
    for sentence in (*in_words(scores), *wording.caveats(scores)):
        note(sentence)


def _print_standing(registered: Registration) -> None:
    note(f"\nThis model, version {registered.version} of {registered.name}, {registered.decision}.")
    for reason in registered.reasons:
        note(f"  {reason}")
    if registered.champion:
        note(f"`weftscan predict` now uses version {registered.champion}.")
    else:
        note("`weftscan predict` has no champion to use yet.")


def _next_commands(
    workspace: Workspace, scores: Scores, registered: Registration, gave_data: bool
) -> list[str]:
    """Commands to paste into a shell, each with a comment that says what it is for."""
    is_sample = scores.synthetic and not gave_data
    images = shlex.quote(str(workspace.outputs / "sample/images")) if is_sample else "IMAGES"
    predict = f"predict {images} --draw drawn"
    if registered.champion == registered.version:
        commands = {
            predict: "see what it finds",
            "roll FRAMES --mm-per-px X --out roll": "grade a roll",
        }
    else:
        commands = {
            f"{predict} --model {registered.version}": "see what it finds",
            f"promote {registered.version}": "use it, whatever the gate said",
        }
    if scores.synthetic:
        commands["run YOUR_FOLDER"] = "your own cloth; a folder `good` is enough"
    elif registered.champion:
        commands["learn GOOD_FOLDER --style NAME"] = "add a fabric"
    if scores.flags["drawn"]:
        commands["run DATA"] = "again, once DATA has real defects in a folder `defective`"
    where = "" if workspace.root == HERE else f" --workspace {shlex.quote(str(workspace.root))}"
    return [f"weftscan {command}{where}  # {purpose}" for command, purpose in commands.items()]
