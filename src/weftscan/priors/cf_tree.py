"""TwoStep's first pass: a tree of clustering features that sums any number of points into a few."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from weftscan.imaging.arrays import Floats
from weftscan.priors.features import FeatureSpace

BRANCHES = 8
DEPTH = 3


@dataclass
class Node:
    entries: Floats  # a feature for each child or, in a leaf, for each subcluster
    children: list[Node] = field(default_factory=list)

    def leaves(self) -> Iterator[Node]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


class CFTree:
    def __init__(self, space: FeatureSpace) -> None:
        self._space = space
        self.threshold = 0.0  # a subcluster absorbs what is no further from it than this
        self._plant()

    @property
    def subclusters(self) -> Floats:
        return np.vstack([leaf.entries for leaf in self.root.leaves()])

    def add(self, feature: Floats) -> None:
        self._grow(feature)
        while self.depth > DEPTH:
            self._rebuild()

    def _plant(self) -> None:
        self.root, self.depth = Node(self._space.points[:0].copy()), 1

    def _grow(self, feature: Floats) -> None:
        self._insert(self.root, feature)
        if len(self.root.entries) > BRANCHES:
            halves = self._split(self.root)
            self.root = Node(np.array([half.entries.sum(0) for half in halves]), halves)
            self.depth += 1

    def _insert(self, node: Node, feature: Floats) -> None:
        distances = self._space.distance(node.entries, feature)
        if not node.children and distances.min(initial=np.inf) > self.threshold:
            node.entries = np.vstack([node.entries, feature])
            return
        closest = int(distances.argmin())
        node.entries[closest] += feature
        if node.children:
            self._insert(node.children[closest], feature)
            if len(node.children[closest].entries) > BRANCHES:
                node.children[closest : closest + 1] = self._split(node.children[closest])
                node.entries = np.array([child.entries.sum(0) for child in node.children])

    def _split(self, node: Node) -> list[Node]:
        """Split a node around the two entries that are furthest apart."""
        distances = self._space.distance(node.entries[:, None], node.entries)
        np.fill_diagonal(distances, -np.inf)  # so that each seed stays on its own side
        seeds = np.unravel_index(distances.argmax(), distances.shape)
        nearer_first = distances[seeds[0]] < distances[seeds[1]]
        return [
            Node(node.entries[side], [node.children[i] for i in side] if node.children else [])
            for side in (np.flatnonzero(nearer_first), np.flatnonzero(~nearer_first))
        ]

    def _rebuild(self) -> None:
        """The tree is full: raise the threshold until neighbours merge, and insert them again."""
        nearest = []
        for leaf in self.root.leaves():
            if len(leaf.entries) > 1:
                distances = self._space.distance(leaf.entries[:, None], leaf.entries)
                nearest.append(distances[np.triu_indices(len(distances), 1)].min())
        self.threshold = max(2 * self.threshold, float(np.median(nearest)), 1e-9)
        subclusters = self.subclusters
        self._plant()
        for feature in subclusters:
            self._grow(feature)
