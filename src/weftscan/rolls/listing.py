"""A roll's list, made from its cameras' findings and gaps."""

from collections.abc import Sequence
from itertools import pairwise

from weftscan.inference.bundle import UNKNOWN
from weftscan.inference.holes import CERTAIN
from weftscan.rolls.defects import DOUBTFUL, RollDefect, gap_at
from weftscan.rolls.findings import NEAR_MM, Finding, group, join, reaches
from weftscan.rolls.gaps import BETWEEN_CAMERAS
from weftscan.rolls.lane import Lane

UNKNOWN_HOLE = f"{UNKNOWN} hole"  # the checks saw through the cloth, so it is graded as a hole
SEAM_MM = 1.0  # two cameras' views this near are taken to meet


class Listing:
    """Holds a finding back until every camera that may see the same defect has passed it."""

    def __init__(self, lanes: Sequence[Lane], labels: list[str], scored: float) -> None:
        self._lanes, self._labels, self._scored = lanes, labels, scored
        self._waiting: list[Finding] = []

    def collect(self, wait: bool, is_last: bool) -> list[tuple[RollDefect, bytes | None]]:
        """The rows that have ended, each with its picture."""
        rows: list[tuple[RollDefect, bytes | None]] = []
        for lane in self._lanes:
            findings, gaps = lane.collect(wait)
            self._waiting += findings
            rows += ((gap, None) for gap in gaps)
        groups, self._waiting = group(self._waiting, [lane.view for lane in self._lanes]), []
        for views in groups:
            if is_last or all(map(self._is_settled, views)):
                whole = join(views)
                rows.append((self._row(whole), whole.picture))
            else:
                self._waiting += views
        return rows + [(gap, None) for gap in self._between_cameras() if is_last]

    def running(self) -> list[RollDefect]:
        """The rows that are still open, as far as they have been seen."""
        findings, gaps = list(self._waiting), self._between_cameras()
        for own_findings, own_gaps in (lane.running() for lane in self._lanes):
            findings += own_findings
            gaps += own_gaps
        groups = group(findings, [lane.view for lane in self._lanes])
        return [self._row(join(views)) for views in groups] + gaps

    def _is_settled(self, finding: Finding) -> bool:
        return all(
            lane.settled_mm > finding.box[3] + 2 * NEAR_MM
            for index, lane in enumerate(self._lanes)
            if index != finding.camera and reaches(finding.box, lane.view)
        )

    def _between_cameras(self) -> list[RollDefect]:
        if not all(lane.web for lane in self._lanes):
            return []
        length = max(lane.length_mm for lane in self._lanes)
        return [
            gap_at(right, 0, left - right, length, BETWEEN_CAMERAS)
            for (_, right), (left, _) in pairwise(sorted(lane.view for lane in self._lanes))
            if left - right > SEAM_MM
        ]

    def _row(self, finding: Finding) -> RollDefect:
        label = self._labels[finding.label]
        if label == UNKNOWN and finding.score == CERTAIN:
            label = UNKNOWN_HOLE
        if finding.score < self._scored:
            label = DOUBTFUL + label
        x, y = finding.box[:2].round(2).tolist()
        width, length = (finding.box[2:] - finding.box[:2]).round(2).tolist()
        return RollDefect(label, round(finding.score, 4), x, y, max(width, 0.01), length)
