"""Running two models on the test images that neither has seen, and putting them to the gate."""

from collections.abc import Set

from weftscan.data.dataset import UNKNOWN, Dataset, Record
from weftscan.evaluation import gate
from weftscan.evaluation.corrections import Corrections, mostly_reviewed, new_corrections
from weftscan.evaluation.gate import Contender
from weftscan.evaluation.good_cloth import suspects
from weftscan.evaluation.matching import confusion
from weftscan.evaluation.measures import Scorer
from weftscan.evaluation.predictions import SplitPredictions
from weftscan.evaluation.regressions import ModelResults, new_styles, no_part_is_worse
from weftscan.evaluation.results import ImageResult, as_one_class, has_drawn, real_or_drawn
from weftscan.evaluation.settings import GateSettings
from weftscan.evaluation.verdict import Check, Verdict
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector


def judge(
    challenger: Detector,
    champion: Detector,
    dataset: Dataset,
    champions_tests: Set[str],
    measure: str,
    match_iou: float,
    settings: GateSettings,
    seed: int,
) -> Verdict:
    """Check a challenger, which was trained on `dataset`, against the champion.

    `champions_tests` are the SHA-256 of the test images in the champion's own data set.
    """
    records = unseen_by_both(dataset, challenger.bundle, champion.bundle)
    records += _drawn_on_learned_styles(dataset, champion.bundle, records)
    new, old = (_run_model(detector, dataset, records) for detector in (challenger, champion))
    contested = real_or_drawn(new.results, settings.fewest_defective)
    evidence = gate.enough_evidence(contested, settings)
    checks = [gate.covers_the_champion(champions_tests, dataset), evidence]
    if champion.bundle.styles:
        checks.append(gate.keeps_styles(challenger.bundle.styles, champion.bundle.styles))
    if not evidence.passed:
        return Verdict(checks=checks)

    ours, theirs = dataset.info.classes, champion.bundle.task.classes
    if set(ours) != set(theirs):
        checks.append(_explain_classes(ours, theirs))
    scored = _without_suspects(contested, new, old)
    first, second = (
        _contender(model.on(scored), detector.bundle, dataset, set(theirs), match_iou)
        for model, detector in ((new, challenger), (old, champion))
    )
    measure = "found_ap" if has_drawn(scored) or mostly_reviewed(scored) else measure
    mends = False
    if reviewed := new_corrections(dataset, champion.bundle):
        after, before = (_run_model(own, dataset, reviewed) for own in (challenger, champion))
        corrections = Corrections(after, before, dataset.info.labels)
        checks.append(corrections.check())
        mends = corrections.are_mended(settings.confidence)
    styles = new_styles(new, old)
    checks += [
        gate.scores_better(first, second, scored, measure, styles, settings, seed, mends),
        gate.within_budget(new.results, new.threshold, settings),
    ]
    # A few drawn defects lie at the threshold and tip either way. A sure loss fails the next check.
    if not (mends and has_drawn(scored)):
        checks.append(gate.keeps_recall(first, second, settings))
    if by_part := no_part_is_worse(new, old, champions_tests, settings):
        checks.append(by_part)
    return Verdict(checks=checks)


def unseen_by_both(dataset: Dataset, *bundles: Bundle) -> list[Record]:
    """The test images in whose groups no bundle was trained or calibrated on anything."""
    seen = {sha for b in bundles for sha in (*b.data.trained_on, *b.data.calibrated_on)}
    spoilt = {record.group for record in dataset.records if record.sha256[:16] in seen}
    spoilt |= {group for sha, group in dataset.info.twins.items() if sha in seen}
    return [record for record in dataset.split("test") if record.group not in spoilt]


def _drawn_on_learned_styles(
    dataset: Dataset, champion: Bundle, unseen: list[Record]
) -> list[Record]:
    """Drawn defects for the styles whose every image the champion has seen, through `learn`.

    The defects are new to it and the cloth is not, which can only favour the champion.
    """
    trained_on = set(champion.data.trained_on)
    spoilt = {record.group for record in dataset.records if record.sha256[:16] in trained_on}
    untested = champion.styles.keys() - {record.style for record in unseen}
    drawn = (record for record in dataset.split("test") if record.drawn)
    return [record for record in drawn if record.style in untested and record.group not in spoilt]


def _run_model(detector: Detector, dataset: Dataset, records: list[Record]) -> ModelResults:
    thresholds = detector.bundle.thresholds
    assert thresholds is not None
    results = SplitPredictions(detector, dataset, records).with_pixels(thresholds)
    return ModelResults(results, thresholds.score)


def _without_suspects(results: list[ImageResult], *models: ModelResults) -> list[ImageResult]:
    """Leave out the presumed images that a model flags most surely, as it may well be right."""
    left_out = set()
    for model in models:
        presumed = [r.good_cloth for r in model.results if r.record.presumed and r.good_cloth]
        left_out |= {piece.record.name for piece in suspects(presumed, model.threshold)}
    return [result for result in results if result.record.name not in left_out]


def _contender(
    model: ModelResults, bundle: Bundle, dataset: Dataset, champions_classes: set[str], iou: float
) -> Contender:
    results, labels = model.results, dataset.info.labels
    counts = confusion(results, labels, model.threshold)[:-1]
    if has_drawn(results):
        recalls = {"drawn defects": (int(counts[:, :-1].sum()), int(counts.sum()))}
    else:
        recalls = {
            name: (int(row[label] if name in champions_classes else row[:-1].sum()), int(row.sum()))
            for label, (name, row) in enumerate(zip(labels, counts, strict=True))
        }
    # A renamed class must not cost the champion its score, or any model would beat it.
    if set(dataset.info.classes) != champions_classes:
        results = [as_one_class(result, labels.index(UNKNOWN)) for result in results]
    scorer = Scorer(results, labels, model.threshold, iou)
    return Contender(scorer, recalls, bundle.data)


def _explain_classes(now: list[str], before: list[str]) -> Check:
    changes = {
        "new": [name for name in now if name not in before],
        "gone": [name for name in before if name not in now],
    }
    listed = "; ".join(f"{kind}: {', '.join(names)}" for kind, names in changes.items() if names)
    return Check(
        passed=True,
        reason=f"The classes have changed ({listed}), so both are scored on finding defects, "
        "whatever they call them. Recall still takes the right name for the classes they share.",
    )
