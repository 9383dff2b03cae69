"""Joining items into groups by pairs of their indices."""

from collections.abc import Hashable, Iterable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from weftscan.imaging.arrays import Integers

Pairs = Integers  # (n, 2)


def as_pairs(pairs: Iterable[Iterable[int]]) -> Pairs:
    return np.array(list(pairs), int).reshape(-1, 2)


def equal_pairs(keys: Iterable[Hashable]) -> Pairs:
    """Pairs of indices that connect equal keys. Empty keys connect nothing."""
    first: dict[Hashable, int] = {}
    pairs = ((first.setdefault(key, index), index) for index, key in enumerate(keys) if key)
    return as_pairs(pair for pair in pairs if pair[0] != pair[1])


def as_graph(count: int, pairs: Pairs) -> coo_array:
    """The symmetric matrix of which items are paired."""
    both_ways = np.concatenate([pairs, pairs[:, ::-1]])
    return coo_array((np.ones(len(both_ways), bool), tuple(both_ways.T)), shape=(count, count))


def connect(count: int, *pairs: Pairs) -> Integers:
    """A number for each item, equal for those that pairs join."""
    graph = as_graph(count, np.concatenate(pairs))
    return np.asarray(connected_components(graph, directed=False)[1])
