"""Joining what consecutive windows of a roll saw into one track for each defect."""

from dataclasses import dataclass

import numpy as np

from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Floats
from weftscan.inference.merging import EDGE, SAME_IOU, in_line, least_piece_score, touches
from weftscan.inference.tiling import Span


@dataclass(eq=False)
class Track:
    """One defect, as far as the windows have shown it."""

    box: Floats  # in the roll's pixels
    score: float
    label: int
    picture: bytes | None
    tail: Floats  # its latest piece, which a slanted defect's next one continues
    is_whole: bool  # one window saw both its ends

    def absorb(self, other: Track) -> None:
        """Take in another piece or view of the same defect."""
        weak, strong = sorted((self, other), key=lambda track: track.score)
        overlap = box_ops.iou(weak.box[None], strong.box[None])[0, 0]
        repeats = weak.is_whole and strong.is_whole and overlap > SAME_IOU
        is_guess = weak.label != strong.label and strong.is_whole
        if repeats or is_guess or weak.score < least_piece_score(strong.score):
            box, is_whole = strong.box, strong.is_whole
        else:
            box, is_whole = box_ops.enclosing(np.array([self.box, other.box])), False
        # Half a hole may look like a stain, so a view of the whole names the class.
        named = max((strong, weak), key=lambda track: track.is_whole)
        self.tail = max(self.tail, other.tail, key=lambda piece: piece[3])
        self.box, self.is_whole, self.score = box, is_whole, strong.score
        self.label, self.picture = named.label, named.picture or strong.picture


class Seams:
    """Follows defects across the seams between windows, which must be added in order."""

    def __init__(self, scale: float) -> None:
        self._scale = scale  # the network's: how near counts as touching follows from it
        self.open: list[Track] = []
        self._last_stop = 0

    def add(self, window: Span, pieces: list[Track], next_start: int | None) -> list[Track]:
        """Take a window's pieces, best first, and give the tracks that have ended."""
        earlier = [(track, track.tail) for track in self.open]
        tracks = list(self.open)
        for piece in pieces:
            same = dict.fromkeys(  # in order, and each once
                track
                for track, tail in earlier
                if self._continues(piece, track.label, tail, window)
            )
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
        limit = np.inf if next_start is None else next_start - EDGE / self._scale
        self.open = [track for track in tracks if track.tail[3] > limit]
        self._last_stop = window.stop
        return [track for track in tracks if track.tail[3] <= limit]

    def finish(self) -> list[Track]:
        """End the tracks that are still open, and give them."""
        ended, self.open = self.open, []
        return ended

    def _continues(self, piece: Track, label: int, tail: Floats, window: Span) -> bool:
        """Whether a piece in this window is more of an open track, with this label and tail."""
        slack = EDGE / self._scale
        top, bottom = window.start - slack, self._last_stop + slack  # what both windows saw
        if piece.box[1] > bottom or piece.box[0] > tail[2] or piece.box[2] < tail[0]:
            return False
        pair = np.array([tail, piece.box]) * self._scale
        if not touches(pair[0], pair[1:])[0]:
            return False
        if window.start == self._last_stop:
            return True  # the windows abut, so what touches the seam from both sides is one
        if piece.label == label and in_line(pair[0], pair[1:])[0]:
            return True
        pair[:, 1::2] = pair[:, 1::2].clip(top * self._scale, bottom * self._scale)
        return bool(box_ops.iou(pair[:1], pair[1:])[0, 0] > SAME_IOU)
