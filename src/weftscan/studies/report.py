"""A study's page and its CSV file, from the trials that have finished."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from weftscan.common.files import write_atomically
from weftscan.common.tables import as_text, format_table
from weftscan.params import load_params
from weftscan.reports import wording
from weftscan.reports.pages import render_page
from weftscan.studies.definition import Study
from weftscan.studies.estimates import FEWEST_GROUPS, Estimate
from weftscan.studies.records import Outcome
from weftscan.studies.table import BySeed, Row, tabulate
from weftscan.studies.trials import VARIED, Trial
from weftscan.workspace.edits import flatten

PAGE, TABLE = "report.html", "results.csv"


@dataclass
class Results:
    """Where a study stands. Outcomes and failures go by the trials' keys."""

    study: Study
    data: str  # what the cloth is called on the page
    trials: list[tuple[str, Trial]]  # each with its key
    outcomes: dict[str, Outcome]
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def unfinished(self) -> dict[str, Trial]:
        """One trial for each key that has no outcome."""
        first = dict(reversed(self.trials))
        return {key: first[key] for key, _ in self.trials if key not in self.outcomes}

    @property
    def flags(self) -> dict[str, bool]:
        """What must be said wherever these results appear."""
        scores = [outcome.scores for outcome in self.outcomes.values()]
        return {
            "synthetic": any(one.synthetic for one in scores),
            "drawn": any(one.splits["test"].drawn for one in scores),
        }

    def table(self) -> dict[str, list[Row]]:
        return tabulate(self.study, self._by_variant())

    def warnings(self) -> list[str]:
        """What a reader must know before the figures."""
        said = [wording.SYNTHETIC] if self.flags["synthetic"] else []
        if self.flags["drawn"]:
            said.append("The test images hold no real defects, so these figures are of drawn ones.")
        if left := sum(key not in self.outcomes for key, _ in self.trials):
            said.append(
                f"{left} of the {len(self.trials)} trials have not finished, and are left out. "
                "Repeating the command goes on with them."
            )
        outcomes = self.outcomes.values()
        if len(self.study.seeds) == 1:
            said.append("With one seed, the intervals leave out the luck of training.")
        if any(one.draws.defective_groups < FEWEST_GROUPS for one in outcomes):
            said.append("The defective test images are too few to give intervals.")
        if len({tuple(one.scores.splits["test"].per_class) for one in outcomes}) > 1:
            said.append(
                "Some variants merge classes. Measures that need the right class, such as mAP, "
                "ask less of those, so their differences are not the model's alone."
            )
        if len({one.training.hardware for one in outcomes}) > 1:
            said.append("The trials were trained on different kinds of hardware.")
        return said

    def files(self) -> dict[str, bytes]:
        """The CSV file and the page, by name."""
        table = self.table()
        return {TABLE: self._csv(table), PAGE: self._page(table).encode()}

    def write(self, folder: Path) -> None:
        for name, content in self.files().items():
            write_atomically(folder / name, content)

    def _by_variant(self) -> Mapping[str, BySeed]:
        finished: dict[str, dict[int, Outcome]] = {name: {} for name in self.study.variants}
        for key, trial in self.trials:
            if key in self.outcomes:
                finished[trial.variant][trial.seed] = self.outcomes[key]
        return finished

    def _csv(self, table: Mapping[str, list[Row]]) -> bytes:
        lines = [
            row.cells()
            | {f"seed_{seed}": _rounded(row.by_seed.get(seed)) for seed in self.study.seeds}
            | {name: str(flag).lower() for name, flag in self.flags.items()}
            | {"variant": as_text(row.variant)}
            for rows in table.values()
            for row in rows
        ]
        return format_table([list(lines[0]), *(list(line.values()) for line in lines)])

    def _page(self, table: Mapping[str, list[Row]]) -> str:
        differences = [row.difference for row in table[self.study.measure] if row.difference]
        ends = [abs(end) for one in differences for end in one.interval or (one.mean,)]
        return render_page(
            "study.html",
            results=self,
            study=self.study,
            table=table,
            sample=next(iter(self.outcomes.values()), None),
            reach=max([*ends, 0.01]),
            settings=self._settings(),
            wording=wording,
            spell=spell,
        )

    def _settings(self) -> dict[str, dict[str, Any]]:
        """For each variant, every setting that is not at its default, whoever changed it."""
        defaults, found = dict(flatten(load_params().as_written())), {}
        for _, trial in self.trials[: len(self.study.variants)]:
            sections = ("seed", "sample", "ingest", *VARIED, trial.method)
            found[trial.variant] = {
                key: value
                for key, value in flatten(trial.params.as_written())
                if key.partition(".")[0] in sections
                and key not in ("train.seed", "train.from_champion", "train.weights")
                and value != defaults.get(key)
            }
        return found


def spell(figure: Estimate | None, sign: str = "") -> str:
    """A mean with its interval. The sign `+` marks a difference."""
    if figure is None:
        return ""
    mean = f"{figure.mean:{sign}.3f}"
    if figure.interval is None:
        return mean
    low, high = figure.interval
    return f"{mean} ({low:{sign}.3f} to {high:{sign}.3f})"


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 5)
