"""Whether a challenger should replace the champion. docs/promotion.md gives the rules."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from weftscan.evaluation.matching import ImageResult
from weftscan.evaluation.measures import Scorer, resample
from weftscan.evaluation.rates import Rate
from weftscan.evaluation.scores import Scores
from weftscan.evaluation.settings import GateSettings

SAME = 1e-9


class Check(BaseModel):
    passed: bool
    reason: str


class Verdict(BaseModel):
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


@dataclass(frozen=True)
class Contender:
    """A model's results on the images of the contest."""

    scorer: Scorer
    recalls: dict[str, tuple[int, int]]  # defects found and labelled, by class
    training_images: int


def reaches_floor(scores: Scores, floor: float) -> Check:
    reached = scores.splits["val"].measures["map10"] or 0.0
    return Check(
        passed=reached >= floor,
        reason=f"With no champion to beat, it needs a validation mAP at IoU 0.1 of {floor:g}, "
        f"and has {reached:.2f}.",
    )


def enough_evidence(groups_with_defects: int, settings: GateSettings) -> Check:
    needed = settings.fewest_defective
    count = f"{groups_with_defects} groups of defective test images are new to both models"
    if groups_with_defects < needed:
        return Check(passed=False, reason=f"Too little evidence: {count}, and it takes {needed}.")
    return Check(passed=True, reason=f"{count}.")


def scores_better(
    challenger: Contender,
    champion: Contender,
    outcomes: list[ImageResult],
    measure: str,
    settings: GateSettings,
    seed: int,
) -> Check:
    def values(weights: np.ndarray) -> tuple[float, float] | None:
        new, old = (c.scorer.measures(weights).get(measure) for c in (challenger, champion))
        return None if new is None or old is None else (new, old)

    overall = values(np.ones(len(outcomes)))
    if overall is None:
        reason = f"Too little evidence: {measure} can't be measured for both on these images."
        return Check(passed=False, reason=reason)
    draws = map(values, resample([o.record.group for o in outcomes], settings.draws, seed))
    # A draw that can't be measured is no win.
    wins = sum(pair[0] > pair[1] + SAME for pair in draws if pair) / settings.draws
    new, old = overall
    result = (
        f"It scores {new:.3f} by {measure} against the champion's {old:.3f}, "
        f"and is better in {wins:.0%} of draws"
    )
    if wins >= settings.confidence:
        return Check(passed=True, reason=f"{result}.")
    more_data = challenger.training_images > champion.training_images
    if settings.more_data_suffices and more_data and new >= old - SAME:
        counts = f"{challenger.training_images} images against {champion.training_images}"
        return Check(
            passed=True, reason=f"{result}. That is no lower, having learnt from {counts}."
        )
    return Check(passed=False, reason=f"{result}, where it takes {settings.confidence:.0%}.")


def within_budget(good_flagged: Rate | None, settings: GateSettings) -> Check:
    if good_flagged is None:
        return Check(passed=True, reason="Its false alarms are unknown: no test image is good.")
    passed = good_flagged.low <= settings.false_alarm_budget
    return Check(
        passed=passed,
        reason=f"Good images flagged: {good_flagged}, which is {'not ' * passed}surely over "
        f"the budget of {100 * settings.false_alarm_budget:g}%.",
    )


def keeps_recall(challenger: Contender, champion: Contender, settings: GateSettings) -> Check:
    judged = {n: r for n, r in challenger.recalls.items() if r[1] >= settings.class_examples}
    losses = [
        f"{name} from {champion.recalls[name][0]} to {found} of {labelled}"
        for name, (found, labelled) in judged.items()
        if (champion.recalls[name][0] - found) / labelled > settings.recall_tolerance + SAME
    ]
    limit = f"more than {settings.recall_tolerance:g}"
    if losses:
        return Check(passed=False, reason=f"Recall fell by {limit}: {'; '.join(losses)}.")
    if not judged:
        reason = f"No class has the {settings.class_examples} test defects to judge its recall by."
        return Check(passed=True, reason=reason)
    return Check(passed=True, reason=f"Recall fell by {limit} in none of: {', '.join(judged)}.")
