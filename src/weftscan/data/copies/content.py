"""Finding the images that show the same cloth.

Landmarks and signatures only suggest pairs. Each pair is then laid one on the other, and counts
only if its grain agrees, so that a shared print, defect or black corner joins nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from weftscan.common.console import Progress
from weftscan.common.parallel import ordered_map
from weftscan.data.copies import alignment
from weftscan.data.copies.alignment import Pose
from weftscan.data.copies.comparison import Match, compare
from weftscan.data.copies.grain import Picture
from weftscan.data.copies.landmarks import compare_codes
from weftscan.data.copies.pairs import Pairs, as_pairs
from weftscan.data.copies.search import similar_pairs
from weftscan.data.copies.signatures import WAYS, alike_pairs
from weftscan.data.copies.traces import Traces
from weftscan.imaging.arrays import Floats, Integers, Pixels

NEAR = 24  # of 128 signs; the nearest landmarks of two unrelated images differ in about 32
SORTS = 40
ODDS = np.linspace(3, 1, 64)  # the signs of low frequencies are the surest
# A print suggests a crowd of pairs. So each image may have only a few checked in vain, and more
# where the set is small.
FEWEST_IN_VAIN, IN_VAIN_IN_ALL, POSES_FOR_A_CHECK = 2, 8000, 6
THREADS = 4  # fixed, as how far they work ahead decides which pairs are skipped
PICTURES_KEPT = 64
FEWEST_ASKEW, SHARE_ASKEW = 10, 0.25


class Suggestions(NamedTuple):
    """Pairs that may show the same cloth, likeliest first."""

    by_landmarks: Pairs
    by_signature: Pairs
    agreement: Floats  # of each of those signatures
    ways: Integers  # in which they agree

    @classmethod
    def among(cls, traces: Traces) -> Suggestions:
        near = similar_pairs(
            traces.landmarks,
            np.array(traces.starts[:-1]),
            distance=lambda first, second: compare_codes(first, second)[0],
            most=NEAR,
            odds=ODDS,
            sorts=SORTS,
        )
        return cls(near[:, :2], *alike_pairs(traces.signatures))


class Links(NamedTuple):
    copies: Pairs  # all or part of one picture, or of one piece of cloth
    retakes: Pairs  # separate photographs, in a set that shows its cloth from several angles


def find_links(
    traces: Traces, suggestions: Suggestions, count: int, read: Callable[[int], Pixels]
) -> Links:
    """The pairs among the first `count` images that show the same cloth. `read` decodes one."""
    checker = _Checker(traces, count, read)
    with Progress("copies") as progress:
        for pairs, ways in (
            (suggestions.by_landmarks, np.full(len(suggestions.by_landmarks), -1)),
            (suggestions.by_signature, suggestions.ways),
        ):
            checker.check(np.column_stack([pairs, ways])[pairs.max(1) < count], progress)
    loose = {pair: match for pair, match in checker.matches.items() if not match.is_exact}
    # A copy agrees loosely if it was much compressed, but a turn or a crop leaves it square.
    askew = sum(match.is_askew for match in loose.values())
    retakes = loose if askew >= max(FEWEST_ASKEW, SHARE_ASKEW * len(loose)) else {}
    copies = (pair for pair in checker.matches if pair not in retakes)
    return Links(as_pairs(copies), as_pairs(retakes))


class _Task(NamedTuple):
    first: int
    second: int
    pose: Pose | None  # or else the two are alike as wholes, in this way:
    way: int


class _Checker:
    """Checks suggested pairs in order, and decodes no more images than it must."""

    def __init__(self, traces: Traces, count: int, read: Callable[[int], Pixels]) -> None:
        self.matches: dict[tuple[int, int], Match] = {}
        self._traces = traces
        self._picture = lru_cache(PICTURES_KEPT)(lambda index: Picture.of(read(index)))
        self._exact, self._joined = DisjointSet(range(count)), DisjointSet(range(count))
        self._patience = max(FEWEST_IN_VAIN, IN_VAIN_IN_ALL / max(count, 1)) * POSES_FOR_A_CHECK
        self._in_vain: Counter[int] = Counter()

    def check(self, suggested: Integers, progress: Progress) -> None:
        """Check each row of two images and a way, which is -1 if landmarks suggested them."""
        self._in_vain.clear()
        tasks = self._tasks(suggested, progress)
        for (first, second, _, _), match in ordered_map(self._compare, tasks, THREADS):
            is_news = False
            if match:
                self.matches[first, second] = match
                is_news = self._joined.merge(first, second)
                is_news |= match.is_exact and self._exact.merge(first, second)
            if not is_news:
                self._in_vain.update({first: POSES_FOR_A_CHECK, second: POSES_FOR_A_CHECK})

    def _tasks(self, suggested: Integers, progress: Progress) -> Iterator[_Task]:
        for done, row in enumerate(suggested):
            progress.update(done, len(suggested))
            first, second, way = row.tolist()
            if self._exact.connected(first, second):
                self.matches.setdefault((first, second), Match(is_exact=True, is_askew=False))
            elif max(self._in_vain[first], self._in_vain[second]) >= self._patience:
                if self._joined.connected(first, second):
                    self.matches.setdefault((first, second), Match(is_exact=False, is_askew=False))
            elif way >= 0:
                if (first, second) not in self.matches:
                    yield _Task(first, second, None, way)
            elif (pose := self._pose(first, second)) is not None:
                yield _Task(first, second, pose, way)
            else:
                self._in_vain.update((first, second))

    def _pose(self, first: int, second: int) -> Pose | None:
        ours, theirs = self._traces[first].landmarks, self._traces[second].landmarks
        return alignment.pose_from_landmarks(ours, theirs)

    def _compare(self, task: _Task) -> tuple[_Task, Match | None]:
        first, second = self._picture(task.first), self._picture(task.second)
        pose = task.pose
        if pose is None:
            pose = alignment.pose_of_whole(WAYS[task.way], first, second)
        return task, compare(first, second, pose)
