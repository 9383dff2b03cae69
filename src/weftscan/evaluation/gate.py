"""The rules by which a challenger replaces the champion. docs/promotion.md explains them."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from weftscan.data.dataset import Dataset
from weftscan.evaluation.good_cloth import flagged_rate, good_cloth, is_over_budget
from weftscan.evaluation.measures import Scorer, resample
from weftscan.evaluation.results import ImageResult, defective_groups, has_drawn
from weftscan.evaluation.scores import Scores
from weftscan.evaluation.settings import GateSettings
from weftscan.evaluation.verdict import Check
from weftscan.imaging.arrays import Floats
from weftscan.inference.bundle import DataSeen
from weftscan.inference.styles import Style

SAME = 1e-9
# Of the champion's test images, this share or this many may go in the ordinary upkeep of the data.
MOST_GONE, A_FEW = 0.2, 3


@dataclass(frozen=True)
class Contender:
    """One model's scores on the images of the contest."""

    scorer: Scorer
    recalls: dict[str, tuple[int, int]]  # defects found and labelled, by class
    data: DataSeen


def reaches_floor(scores: Scores, floor: float) -> Check:
    """The one check of a first champion: its boxes fit, or it tells defects from good cloth."""
    validation = scores.splits["val"]
    measures, reached = validation.measures, {}
    if scores.boxes_matter:
        reached["a validation mAP at IoU 0.1"] = measures["map10"] or 0.0
    # Without good images, boxes over everything would find every defect and seem to cost nothing.
    if measures["image_auroc"] is not None or not reached:
        defects = "drawn defects" if validation.drawn else "defects"
        lead = (measures.get("found") or 0.0) - (measures["good_flagged"] or 0.0)
        reached[f"a share of {defects} found, less that of good images flagged,"] = lead
    best = max(reached, key=reached.__getitem__)
    return Check(
        passed=reached[best] >= floor,
        reason=f"With no champion to beat, it needs {best} of {floor:g}, "
        f"and has {reached[best]:.2f}.",
    )


def covers_the_champion(champions_tests: Set[str], dataset: Dataset) -> Check:
    """Whether the champion's test images, given by SHA-256, are still among the test images."""
    held_out = {record.sha256[:16] for record in dataset.split("test")} | dataset.info.twins.keys()
    total = len(champions_tests)
    gone = sum(sha256[:16] not in held_out for sha256 in champions_tests)
    if gone > max(A_FEW, MOST_GONE * total) or gone == total > 0:
        return Check(
            passed=False,
            needs_a_person=True,
            reason=f"{gone} of the champion's {total} test images are gone from the test data, so "
            "the gate can't tell whether this model still serves that cloth. Run again with the "
            "earlier data too, or promote it by hand if that cloth no longer matters.",
        )
    return Check(
        passed=True, reason=f"{total - gone} of the champion's {total} test images remain."
    )


def keeps_styles(challenger: Mapping[str, Style], champion: Mapping[str, Style]) -> Check:
    """Whether it knows all the cloth that the champion knows. That goes by look, not by name."""
    lost = [
        name
        for name, style in champion.items()
        if not any(own.resembles(style) for own in challenger.values())
    ]
    if lost:
        return Check(
            passed=False,
            reason=f"It doesn't know these styles of the champion: {', '.join(lost)}. "
            "Run again with their images too.",
        )
    return Check(passed=True, reason="It knows every style that the champion knows.")


def enough_evidence(results: list[ImageResult], settings: GateSettings) -> Check:
    """Whether enough separate defects are left to compare the two models on."""
    groups, needed = defective_groups(results), settings.fewest_defective
    images = "drawn test defects" if has_drawn(results) else "groups of defective test images"
    count = f"{groups} {images} are new to both models"
    if groups < needed:
        return Check(passed=False, reason=f"Too little evidence: {count}, and it takes {needed}.")
    return Check(passed=True, reason=f"{count}.")


def scores_better(
    challenger: Contender,
    champion: Contender,
    results: list[ImageResult],
    measure: str,
    new_styles: list[str],
    settings: GateSettings,
    seed: int,
    mends_corrections: bool = False,
) -> Check:
    """Whether it surely scores higher, or scores no lower and has learnt from newer data.

    One that mends what operators corrected may score a little lower, as like runs do by chance.
    """

    def values(weights: Floats | None = None) -> tuple[float, float] | None:
        new, old = (c.scorer.measures(weights).get(measure) for c in (challenger, champion))
        return None if new is None or old is None else (new, old)

    overall = values()
    if overall is None:
        reason = f"Too little evidence: {measure} can't be measured for both on these images."
        return Check(passed=False, reason=reason)
    draws = map(values, resample([r.record.group for r in results], settings.draws, seed))
    # A draw that can't be measured is no win.
    wins = sum(pair[0] > pair[1] + SAME for pair in draws if pair) / settings.draws
    new, old = overall
    on_what = " on drawn defects" if has_drawn(results) else ""
    comparison = (
        f"It scores {new:.3f} by {measure}{on_what} against the champion's {old:.3f}, "
        f"and is better in {wins:.0%} of draws"
    )
    if wins >= settings.confidence:
        return Check(passed=True, reason=f"{comparison}.")
    gains = [f"the style {name}" for name in new_styles]
    if settings.more_data_suffices and challenger.data.fingerprint != champion.data.fingerprint:
        ours, theirs = len(challenger.data.trained_on), len(champion.data.trained_on)
        gains.append(f"from newer data ({ours} images against {theirs})")
    if gains and new >= old - SAME:
        reason = f"{comparison}. That is no lower, having learnt {' and '.join(gains)}."
        return Check(passed=True, reason=reason)
    if mends_corrections and new >= old - settings.corrections_allowance - SAME:
        allowance = f"within the {settings.corrections_allowance:g} that mended corrections allow"
        return Check(passed=True, reason=f"{comparison}. That is {allowance}.")
    return Check(passed=False, reason=f"{comparison}, where it takes {settings.confidence:.0%}.")


def within_budget(results: list[ImageResult], threshold: float, settings: GateSettings) -> Check:
    """Whether the share of good images that it flags may be within the budget."""
    cloth = good_cloth(results)
    if not cloth:
        return Check(passed=True, reason="Its false alarms are unknown: no test cloth is good.")
    is_over = is_over_budget(cloth, threshold, settings.false_alarm_budget)
    is_estimate = not all(piece.is_sure for piece in cloth)
    subject = "Good images flagged, as an estimate" if is_estimate else "Good images flagged"
    allowing = ", allowing for defects that nobody labelled" if is_estimate else ""
    return Check(
        passed=not is_over,
        reason=f"{subject}: {flagged_rate(cloth, threshold)}, which is "
        f"{'surely' if is_over else 'not surely'} over the budget of "
        f"{100 * settings.false_alarm_budget:g}%{allowing}.",
    )


def keeps_recall(challenger: Contender, champion: Contender, settings: GateSettings) -> Check:
    """Whether every class with enough defects is still found about as often."""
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
