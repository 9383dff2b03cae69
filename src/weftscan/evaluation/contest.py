"""Two models on the same test images, which neither has seen, ready for the gate's checks."""

from dataclasses import replace

import numpy as np

from weftscan.data.dataset import Dataset, Record
from weftscan.evaluation import gate
from weftscan.evaluation.gate import Check, Contender, Verdict
from weftscan.evaluation.matching import ImageResult, confusion
from weftscan.evaluation.measures import Scorer
from weftscan.evaluation.predictions import SplitPredictions
from weftscan.evaluation.settings import GateSettings
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector


def judge(
    challenger: Detector,
    champion: Detector,
    dataset: Dataset,
    measure: str,
    match_iou: float,
    settings: GateSettings,
    seed: int,
) -> Verdict:
    """`dataset` is the challenger's."""
    records = unseen_by_both(dataset, challenger.bundle, champion.bundle)
    evidence = gate.enough_evidence(len({r.group for r in records if not r.is_good}), settings)
    if not evidence.passed:
        return Verdict(checks=[evidence])

    ours, theirs = dataset.info.classes, champion.bundle.task.classes
    common = set(ours) & set(theirs)
    outcomes, new = _contend(challenger, dataset, records, common, set(theirs), match_iou)
    _, old = _contend(champion, dataset, records, common, set(theirs), match_iou)
    checks = [
        evidence,
        gate.scores_better(new, old, outcomes, measure, settings, seed),
        gate.within_budget(new.scorer.rates()["good_flagged"], settings),
        gate.keeps_recall(new, old, settings),
    ]
    if set(ours) != set(theirs):
        checks.insert(1, _explain_classes(ours, theirs))
    return Verdict(checks=checks)


def unseen_by_both(dataset: Dataset, *bundles: Bundle) -> list[Record]:
    seen = {sha for b in bundles for sha in (*b.data.trained_on, *b.data.calibrated_on)}
    spoilt = {record.group for record in dataset.records if record.sha256[:16] in seen}
    spoilt |= {group for sha, group in dataset.info.twins.items() if sha in seen}
    return [record for record in dataset.split("test") if record.group not in spoilt]


def _contend(
    detector: Detector,
    dataset: Dataset,
    records: list[Record],
    common: set[str],
    champions_classes: set[str],
    match_iou: float,
) -> tuple[list[ImageResult], Contender]:
    classes, bundle = dataset.info.classes, detector.bundle
    assert bundle.thresholds is not None
    threshold = bundle.thresholds.score
    inspection = SplitPredictions(detector, dataset, records)
    pixels = inspection.count_pixels(bundle.thresholds)
    # A class that the data no longer has goes in an extra column.
    by_name = np.array(
        [classes.index(name) if name in classes else len(classes) for name in bundle.task.classes]
    )
    named = [
        ImageResult(o.record, replace(o.found, labels=by_name[o.found.labels]))
        for o in inspection.outcomes
    ]
    counts = confusion(named, len(classes) + 1, threshold, match_iou)
    recalls = {
        name: (int(row[label] if name in common else row[:-1].sum()), int(row.sum()))
        for label, (name, row) in enumerate(zip(classes, counts, strict=False))
    }
    # A renamed class must not cost the champion its score, or any model would beat it.
    scored = named if set(classes) == champions_classes else list(map(_as_one_class, named))
    scorer = Scorer(scored, len(classes), threshold, match_iou, pixels)
    return scored, Contender(scorer, recalls, len(bundle.data.trained_on))


def _as_one_class(outcome: ImageResult) -> ImageResult:
    record, found = outcome.record, outcome.found
    return ImageResult(
        replace(record, labels=np.zeros_like(record.labels)),
        replace(found, labels=np.zeros_like(found.labels)),
    )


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
