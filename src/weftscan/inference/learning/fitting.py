"""Fitting one precision's thresholds to a new style, and trying them on cloth that they lack."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from weftscan.common.parallel import ordered_map
from weftscan.inference.anomaly.detections import both_senses
from weftscan.inference.anomaly.reference import Reference
from weftscan.inference.bundle import Bundle, Evidence, FalseAlarm, Thresholds
from weftscan.inference.detector import Detector
from weftscan.inference.learning.screening import Candidate
from weftscan.inference.result import Detections
from weftscan.inference.scanning import Scan

FOLDS = 4
PLAIN_ODDS = 5  # times the threshold's: an image that scores so high holds a real defect
MOST_DEFECTIVE = 0.15  # of the images; any further alarms are taken as false, however high
CLASS_MARGIN = 4  # a taught class needs this many times its highest odds on the good images
MOST_ALARMS = 1000  # that one style adds to the evidence


class Fit(NamedTuple):
    """A model's thresholds with a new style in them, and what fitting it showed."""

    thresholds: Thresholds
    suspects: list[str]  # the images that the others' reference flags, the surest first


def scan_all(detector: Detector, style: str, chosen: list[Candidate]) -> dict[Candidate, Scan]:
    """The network's outputs for each image that shows some cloth of this style."""

    def scan(candidate: Candidate) -> Scan | None:
        found = detector.scan(candidate.pixels(), style)
        has_cloth = found and found.cells and found.cells.judged.any()
        return replace(found, heat=None) if found and has_cloth else None

    scans = zip(chosen, ordered_map(scan, chosen, detector.threads), strict=True)
    return {candidate: found for candidate, found in scans if found}


def fit_style(bundle: Bundle, style: str, scans: Mapping[Candidate, Scan]) -> Fit:
    """The bundle's thresholds with the style's reference, and with its false alarms as evidence.

    The evidence for each image comes from a reference without it. Under its own it looks too good.
    """
    thresholds = bundle.thresholds
    assert thresholds is not None

    def fit(held_out: list[Candidate]) -> Reference:
        cells = [scan.cells for own, scan in scans.items() if scan.cells and own not in held_out]
        reference = Reference.fit(cells, thresholds.anomaly_budget)
        if earlier := thresholds.references.get(style):
            reference.harmless = earlier.harmless
        return reference

    def detect(scan: Scan, reference: Reference) -> Detections:
        trial = _with_reference(thresholds, style, reference)
        return both_senses(scan, bundle.model_copy(update={"thresholds": trial}), style).together()

    whole, folds = fit([]), [list(scans)[fold::FOLDS] for fold in range(FOLDS)]
    trials = [(held_out, fit(held_out)) for held_out in folds]
    departing = {}
    for held_out, reference in trials:
        reference.level = min(reference.level, whole.level)  # fewer images get a wider margin
        for own in held_out:
            untaught = replace(scans[own], detections=Detections.none())
            departing[own] = detect(untaught, reference).top_score
    defective = _plainly_defective(departing, thresholds.score)
    good = {own: scan for own, scan in scans.items() if own not in defective}

    whole.class_odds = _class_odds(good.values(), thresholds.score)
    seen = {*bundle.data.trained_on, *bundle.data.calibrated_on}  # these were counted before
    found: dict[Candidate, Detections] = {}
    for held_out, reference in trials:
        others = (scan for own, scan in good.items() if own not in held_out)
        reference.class_odds = _class_odds(others, thresholds.score)
        fresh = (own for own in held_out if own in good and own.sha256[:16] not in seen)
        found |= {own: detect(good[own], reference) for own in fresh}

    fitted = _with_reference(thresholds, style, whole)
    fitted.evidence = _with_alarms(thresholds.evidence, bundle, found)
    ranked = sorted(departing, key=lambda own: -departing[own])
    return Fit(fitted, [own.name for own in ranked if departing[own] >= thresholds.score])


def _plainly_defective(scores: Mapping[Candidate, float], threshold: float) -> set[Candidate]:
    highest = sorted(scores, key=lambda own: -scores[own])[: int(MOST_DEFECTIVE * len(scores))]
    return {own for own in highest if _odds(scores[own]) > PLAIN_ODDS * _odds(threshold)}


def _class_odds(good: Iterable[Scan], threshold: float) -> float:
    """How much to quieten the taught classes, which often fire on a fabric that they never saw."""
    highest = max((scan.detections.top_score for scan in good), default=0)
    return round(max(CLASS_MARGIN * _odds(highest) / _odds(threshold), 1), 2)


def _with_reference(thresholds: Thresholds, style: str, reference: Reference) -> Thresholds:
    return thresholds.model_copy(update={"references": thresholds.references | {style: reference}})


def _with_alarms(
    evidence: Evidence, bundle: Bundle, found: Mapping[Candidate, Detections]
) -> Evidence:
    """The evidence that a roll's threshold is chosen from, with these good images added."""
    alarms = []
    for box, score, label in (one for own in found.values() for one in own):
        sides = ((box[2:] - box[:2]) / bundle.preprocessing.scale).tolist()
        width, height = (round(side, 1) for side in sides)
        alarms.append(FalseAlarm(round(score, 4), bundle.labels[label], width, height))
    strongest = sorted(alarms, reverse=True)[:MOST_ALARMS]
    changes = {
        "good_megapixels": evidence.good_megapixels + sum(own.megapixels for own in found),
        "false_alarms": sorted([*evidence.false_alarms, *strongest], reverse=True),
        "estimated": True,  # the images that plainly hold a defect were told by their scores
    }
    return evidence.model_copy(update=changes)


def _odds(score: float) -> float:
    return score / max(1 - score, 1e-6)
