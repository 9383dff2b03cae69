"""The gate's look at operators' corrections: does the challenger get right what they put right?"""

from collections import Counter
from typing import NamedTuple

from weftscan.data.dataset import UNKNOWN, Dataset, Record
from weftscan.evaluation.matching import match_defects
from weftscan.evaluation.regressions import ModelResults, surely_more
from weftscan.evaluation.results import ImageResult
from weftscan.evaluation.verdict import Check
from weftscan.imaging.boxes import intersections
from weftscan.inference.bundle import Bundle

MOST_PICTURES = 1000
# The champion found nearly all confirmed defects, or nobody would have seen them. An equally good
# model misses some of the faint ones, so only a larger loss than this share, and this many, counts.
MOST_LOST, A_FEW = 0.2, 3


class _Outcomes(NamedTuple):
    """What one model gets right. Each counter has 1 or 0 for each reviewed box."""

    cleared: Counter[str]  # rejected marks that it doesn't flag
    found: Counter[str]  # confirmed defects
    named: Counter[str]  # those that it finds and, where they have a name, calls by it

    @classmethod
    def of(cls, model: ModelResults, labels: list[str]) -> _Outcomes:
        outcomes = cls(Counter(), Counter(), Counter())
        for result in model.results:
            record, reported = result.record, result.found.above(model.threshold)
            for box, on_it in zip(
                record.rejected, intersections(record.rejected, reported.boxes), strict=True
            ):
                outcomes.cleared[f"{record.name} {box}"] = int(not (result.problem or on_it.any()))
            for match in match_defects([result], labels, model.threshold):
                key, is_found = f"{record.name} {match.box}", match.called is not None
                is_named = match.called == match.label or labels[match.label] == UNKNOWN
                outcomes.found[key], outcomes.named[key] = int(is_found), int(is_found and is_named)
        return outcomes


class Corrections:
    """Both models' results on the reviewed pictures that are new to the champion."""

    def __init__(self, challenger: ModelResults, champion: ModelResults, labels: list[str]) -> None:
        self._new, self._old = (_Outcomes.of(model, labels) for model in (challenger, champion))
        held_out = [result for result in challenger.results if result.record.split == "test"]
        self._held_out = [_Outcomes.of(own.on(held_out), labels) for own in (challenger, champion)]

    def are_mended(self, confidence: float) -> bool:
        """Whether the challenger gets more of them right than the champion, by more than luck."""
        new, old = (own.cleared + own.named for own in (self._new, self._old))
        return surely_more(new, old, 1 - confidence)

    def check(self) -> Check:
        """Whether the challenger still finds the defects that operators confirmed."""
        reason = f"Of the new corrections, {_in_words(self._new, self._old)}."
        if held_out := _in_words(*self._held_out):
            reason += f" Of those in the test split alone, {held_out}."
        else:
            reason += " None is in the test split, so it has learnt from them all."
        lost = self._old.found.total() - self._new.found.total()
        if lost > max(A_FEW, MOST_LOST * self._old.found.total()):
            return Check(passed=False, reason=f"It misses too many confirmed defects. {reason}")
        return Check(passed=True, reason=reason)


def new_corrections(dataset: Dataset, champion: Bundle) -> list[Record]:
    """The reviewed pictures, of any split, that the champion has not learnt from."""
    seen = {*champion.data.trained_on, *champion.data.calibrated_on}
    new = (record for record in dataset.records if record.roll and record.sha256[:16] not in seen)
    return sorted(new, key=lambda record: record.sha256)[:MOST_PICTURES]


def mostly_reviewed(results: list[ImageResult]) -> bool:
    """Whether most boxes come from a station. They are a model's own, so would fit it best."""
    rolls = [result.record.roll for result in results if len(result.record.boxes)]
    return 2 * sum(map(bool, rolls)) > len(rolls)


def _in_words(new: _Outcomes, old: _Outcomes) -> str:
    parts = []
    if marks := len(new.cleared):
        ours, theirs = (marks - own.cleared.total() for own in (new, old))
        parts.append(f"it flags {ours} of {marks} rejected marks (the champion {theirs})")
    if new.found:
        parts.append(
            f"it finds {new.found.total()} of {len(new.found)} confirmed defects and names "
            f"{new.named.total()} (the champion {old.found.total()} and {old.named.total()})"
        )
    return ", and ".join(parts)
