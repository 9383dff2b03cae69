"""The `compare` step: it ranks the listed methods on validation, and writes the report."""

from pathlib import Path

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import output_folder
from weftscan.data.dataset import Dataset
from weftscan.evaluation.evaluated import REPORT, EvaluatedMethod, Leaderboard, Standing
from weftscan.evaluation.settings import CompareSettings
from weftscan.reports.comparison import comparison_report


def compare(
    evaluated: list[Path], dataset_folder: Path, out: Path, settings: CompareSettings
) -> Leaderboard:
    """Write `leaderboard.json` and `report.html`. Of equal methods, the first listed wins."""
    entries = [EvaluatedMethod.load(folder) for folder in evaluated]
    dataset = Dataset(dataset_folder, entries[0].bundle.task.priors.merged_classes)
    for entry in entries:
        same_classes = entry.bundle.task.classes == dataset.info.classes
        if entry.bundle.data.fingerprint != dataset.info.fingerprint or not same_classes:
            raise UserError(f"{entry.folder} was not scored on {dataset_folder}. Train it again.")

    measure = settings.measure
    if measure == "auto":
        measure = "tianchi" if entries[0].scores.boxes_matter else "found_ap"

    def value(entry: EvaluatedMethod) -> float | None:
        return entry.scores.splits["val"].measures.get(measure)

    if all(value(entry) is None for entry in entries):
        raise UserError(
            f"compare.measure: {measure} can't be measured on this validation split "
            "(it needs boxes, masks or good images). Run again with `--set compare.measure=auto`."
        )
    entries.sort(key=lambda entry: (value(entry) is None, -(value(entry) or 0)))
    board = Leaderboard(
        measure=measure,
        synthetic=dataset.info.synthetic,
        drawn=entries[0].scores.splits["val"].drawn,
        standings=[
            Standing(method=e.scores.method, bundle_id=e.scores.bundle_id, value=value(e))
            for e in entries
        ],
    )
    with output_folder(out, "compare") as folder:
        board.save(folder)
        (folder / REPORT).write_text(comparison_report(board, entries, dataset), "utf-8")
    on_what = "validation's drawn defects" if board.drawn else "validation"
    note(f"compare: {board.winner} leads on {on_what}")
    return board
