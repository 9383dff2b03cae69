"""Joining what consecutive windows of a roll saw into one track for each defect."""

from dataclasses import dataclass

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Floats
from weftscan.inference.joining import EDGE, PIECE_SCORE_SHARE, SAME_IOU, in_line
from weftscan.inference.tiling import Span


@dataclass(eq=False)
class Track:
    box: Floats  # in the roll's pixels
    score: float
    label: int
    picture: bytes | None
    tail: Floats  # its latest piece, which a slanted defect's next one continues
    is_whole: bool  # one window saw both its ends

    def absorb(self, other: "Track") -> None:
        weak, strong = sorted((self, other), key=lambda track: track.score)
        overlap = box_ops.iou(weak.box[None], strong.box[None])[0, 0]
        repeats = weak.is_whole and strong.is_whole and overlap > SAME_IOU
        is_guess = weak.label != strong.label and strong.is_whole
        if repeats or is_guess or weak.score < PIECE_SCORE_SHARE * strong.score:
            box, is_whole = strong.box, strong.is_whole
        else:
            corners = np.array([self.box, other.box])
            box, is_whole = np.r_[corners[:, :2].min(0), corners[:, 2:].max(0)], False
        # Half a hole may look like a stain, so a view of the whole names the class.
        named = max((strong, weak), key=lambda track: track.is_whole)
        self.tail = max(self.tail, other.tail, key=lambda piece: piece[3])
        self.box, self.is_whole, self.score = box, is_whole, strong.score
        self.label, self.picture = named.label, named.picture or strong.picture


class Seams:
    def __init__(self, scale: float) -> None:
        self._scale = scale  # the network's: how near counts as touching follows from it
        self._open: list[Track] = []
        self._last_stop = 0

    def add(self, window: Span, pieces: list[Track], next_start: int | None) -> list[Track]:
        """Take a window's pieces, best first, and give the tracks that have ended."""
        slack = EDGE / self._scale
        band = (window.start - slack, self._last_stop + slack)
        earlier = [(track, track.tail) for track in self._open]
        tracks = list(self._open)
        for piece in pieces:
            same = {t: None for t, tail in earlier if self._continues(piece, t.label, tail, band)}
            # What lies wholly in a neighbour's part is the neighbour's to report.
            if not same:
                if piece.box[1] < window.own_stop and piece.box[3] > window.own_start:
                    tracks.append(piece)
                continue
            first, *others = same
            for part in (piece, *others):
                first.absorb(part)
            tracks = [track for track in tracks if track not in others]
            earlier = [(first if track in others else track, tail) for track, tail in earlier]
        limit = np.inf if next_start is None else next_start - slack
        self._open = [track for track in tracks if track.tail[3] > limit]
        self._last_stop = window.stop
        return [track for track in tracks if track.tail[3] <= limit]

    def finish(self) -> list[Track]:
        """End the tracks that are still open, and give them."""
        ended, self._open = self._open, []
        return ended

    def _continues(self, piece: Track, label: int, tail: Floats, band: tuple[float, float]) -> bool:
        if piece.box[1] > band[1] or piece.box[0] > tail[2] or piece.box[2] < tail[0]:
            return False
        pair = np.array([tail, piece.box]) * self._scale
        if (box_ops.overlaps(pair[:1], pair[1:]) < -EDGE).any():
            return False
        if band[1] - band[0] <= 2 * EDGE / self._scale + 1e-6:
            return True  # the windows abut, so what touches the seam from both sides is one
        if piece.label == label and in_line(pair[:1], pair[1:])[0]:
            return True
        pair[:, 1::2] = pair[:, 1::2].clip(band[0] * self._scale, band[1] * self._scale)
        return bool(box_ops.iou(pair[:1], pair[1:])[0, 0] > SAME_IOU)  # of what both windows saw
