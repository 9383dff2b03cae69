"""Fitting one precision's thresholds to a new style, and trying them on cloth that they lack."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import NamedTuple

from weftscan.common.parallel import ordered_map
from weftscan.inference.anomaly.detections import add_anomalies
from weftscan.inference.anomaly.reference import Reference
from weftscan.inference.bundle import Bundle, Evidence, FalseAlarm, Thresholds
from weftscan.inference.detector import Detector
from weftscan.inference.learning.screening import Candidate
from weftscan.inference.result import Detections
from weftscan.inference.scanning import Scan

FOLDS = 4
PLAIN_ODDS = 5  # times the threshold's: an image that scores so high holds a real defect
MOST_DEFECTIVE = 0.15  # of the images; any further alarms are taken as false, however high
MOST_ALARMS = 1000  # that one style adds to the evidence


class Fit(NamedTuple):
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
    """The bundle's thresholds with the style's reference, and with its false alarms as evidence."""
    thresholds = bundle.thresholds
    assert thresholds is not None
    reference = _fit_reference(list(scans.values()), thresholds)
    found = _held_out_detections(bundle, style, scans, reference)

    ranked = sorted(found, key=lambda candidate: -found[candidate].top_score)
    plain = _score(PLAIN_ODDS * _odds(thresholds.score))
    defective = {
        c for c in ranked[: int(MOST_DEFECTIVE * len(ranked))] if found[c].top_score > plain
    }
    seen = {*bundle.data.trained_on, *bundle.data.calibrated_on}
    fresh = {c for c in found if c.sha256[:16] not in seen}  # the others were counted before

    fitted = _with_reference(thresholds, style, reference)
    fitted.evidence = _with_alarms(thresholds.evidence, bundle, found, fresh - defective)
    return Fit(fitted, [c.name for c in ranked if found[c].top_score >= thresholds.score])


def _fit_reference(scans: list[Scan], thresholds: Thresholds) -> Reference:
    return Reference.fit([scan.cells for scan in scans if scan.cells], thresholds.anomaly_budget)


def _held_out_detections(
    bundle: Bundle, style: str, scans: Mapping[Candidate, Scan], whole: Reference
) -> dict[Candidate, Detections]:
    """Each image's candidates under a reference without it. Under its own, it looks too good."""
    thresholds, found = bundle.thresholds, {}
    assert thresholds is not None
    for fold in range(FOLDS):
        held_out = list(scans)[fold::FOLDS]
        reference = _fit_reference([s for c, s in scans.items() if c not in held_out], thresholds)
        reference.level = min(reference.level, whole.level)  # fewer images get a wider margin
        trial = _with_reference(thresholds, style, reference)
        trying = bundle.model_copy(update={"thresholds": trial})
        found |= {own: add_anomalies(scans[own], trying, style) for own in held_out}
    return found


def _with_reference(thresholds: Thresholds, style: str, reference: Reference) -> Thresholds:
    return thresholds.model_copy(update={"references": thresholds.references | {style: reference}})


def _with_alarms(
    evidence: Evidence, bundle: Bundle, found: Mapping[Candidate, Detections], good: Set[Candidate]
) -> Evidence:
    """The evidence that a roll's threshold is chosen from, with these good images added."""
    counted = [candidate for candidate in found if candidate in good]
    alarms = []
    for box, score, label in (one for candidate in counted for one in found[candidate]):
        sides = ((box[2:] - box[:2]) / bundle.preprocessing.scale).tolist()
        width, height = (round(side, 1) for side in sides)
        alarms.append(FalseAlarm(round(score, 4), bundle.labels[label], width, height))
    strongest = sorted(alarms, reverse=True)[:MOST_ALARMS]
    changes = {
        "good_megapixels": evidence.good_megapixels + sum(own.megapixels for own in counted),
        "false_alarms": sorted([*evidence.false_alarms, *strongest], reverse=True),
        "estimated": True,  # the images that plainly hold a defect were told by their scores
    }
    return evidence.model_copy(update=changes)


def _odds(score: float) -> float:
    return score / max(1 - score, 1e-6)


def _score(odds: float) -> float:
    return odds / (1 + odds)
