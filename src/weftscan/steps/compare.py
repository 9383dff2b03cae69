"""The best of the listed methods, and the report."""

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

    def value(entry: EvaluatedMethod) -> float | None:
        return entry.scores.splits["val"].measures.get(settings.measure)

    if all(value(entry) is None for entry in entries):
        raise UserError(
            f"compare.measure: {settings.measure} can't be measured on this validation split "
            "(it needs good images, or masks). Choose tianchi."
        )
    entries.sort(key=lambda entry: (value(entry) is None, -(value(entry) or 0)))
    board = Leaderboard(
        measure=settings.measure,
        synthetic=dataset.info.synthetic,
        standings=[
            Standing(method=e.scores.method, bundle_id=e.scores.bundle_id, value=value(e))
            for e in entries
        ],
    )
    with output_folder(out, "compare") as folder:
        board.save(folder)
        (folder / REPORT).write_text(comparison_report(board, entries, dataset), "utf-8")
    note(f"compare: {board.winner} leads on validation")
    return board
