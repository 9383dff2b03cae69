"""A study's results so far, as rows: one for each variant and measure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from weftscan.studies.definition import MEASURES, Study
from weftscan.studies.estimates import Estimate, Measured, estimate, verdict
from weftscan.studies.records import Outcome

BySeed = Mapping[int, Outcome]


@dataclass(frozen=True)
class Row:
    variant: str
    method: str
    measure: str
    by_seed: dict[int, float]  # on the test images
    test: Estimate | None  # None until a seed has finished, or if it can't be measured
    validation: float | None
    difference: Estimate | None  # from the first variant, over the seeds that both have
    published: float | None
    published_difference: float | None

    @property
    def verdict(self) -> str | None:
        return verdict(self.difference) if self.difference else None

    def cells(self) -> dict[str, Any]:
        """The row as plain values, for the CSV file and for JSON."""
        cells = {
            "variant": self.variant,
            "method": self.method,
            "measure": self.measure,
            "seeds": len(self.by_seed),
            **dict(zip(("mean", "low", "high"), _numbers(self.test), strict=True)),
            **dict(
                zip(
                    ("difference", "difference_low", "difference_high"),
                    _numbers(self.difference),
                    strict=True,
                )
            ),
            "verdict": self.verdict,
            "validation": self.validation,
            "published": self.published,
            "published_difference": self.published_difference,
        }
        return {name: round(v, 5) if isinstance(v, float) else v for name, v in cells.items()}


def tabulate(study: Study, finished: Mapping[str, BySeed]) -> dict[str, list[Row]]:
    """The rows of the study's own measure, and then of each other that any variant has."""
    table = {}
    for measure in dict.fromkeys([study.measure, *MEASURES]):
        rows = [_row(study, name, measure, finished) for name in study.variants]
        if measure == study.measure or any(row.test for row in rows):
            table[measure] = rows
    return table


def _row(study: Study, name: str, measure: str, finished: Mapping[str, BySeed]) -> Row:
    first = next(iter(study.variants))
    own, baseline = (_values(finished[one], "test", measure) for one in (name, first))
    paired = [] if name == first else [seed for seed in own if seed in baseline]
    groups = max((outcome.draws.defective_groups for outcome in finished[name].values()), default=0)

    def measured(variant: str, seeds: list[int]) -> Measured:
        outcomes = [finished[variant][seed] for seed in seeds]
        return Measured(
            np.array([outcome.scores.splits["test"].measures[measure] for outcome in outcomes]),
            np.array([outcome.draws.measures[measure] for outcome in outcomes], float),
        )

    difference = None
    if paired:
        difference = estimate(measured(name, paired).minus(measured(first, paired)), groups, -1.0)
    validation = list(_values(finished[name], "val", measure).values())
    published = study.variants[name].published if measure == study.measure else None
    theirs = None if name == first else study.variants[first].published
    return Row(
        variant=name,
        method=study.variants[name].method,
        measure=measure,
        by_seed=own,
        test=estimate(measured(name, list(own)), groups) if own else None,
        validation=float(np.mean(validation)) if validation else None,
        difference=difference,
        published=published,
        published_difference=None if published is None or theirs is None else published - theirs,
    )


def _values(outcomes: BySeed, split: str, measure: str) -> dict[int, float]:
    values = {
        seed: one.scores.splits[split].measures.get(measure) for seed, one in outcomes.items()
    }
    return {seed: value for seed, value in values.items() if value is not None}


def _numbers(figure: Estimate | None) -> tuple[float | None, ...]:
    return (figure.mean, *(figure.interval or (None, None))) if figure else (None, None, None)
