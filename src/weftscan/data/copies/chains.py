"""Cutting chains of overlapping images, such as a roll's frames, into runs.

Each frame overlaps the next, so as one group a whole roll would fall into one split.
"""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import reverse_cuthill_mckee

from weftscan.data.copies.pairs import Pairs, as_graph, connect
from weftscan.data.records import Split
from weftscan.imaging.arrays import Flags, Integers

# A run may have a seventh of the set's images, or up to a fifth if it is still short.
RUNS, FEWEST_RUNS, SHORT_RUN = 7, 5, 16


def in_chains(count: int, links: Pairs) -> Flags:
    """Which links belong to a chain: a group in which no image overlaps even half of the others."""
    groups = connect(count, links)
    reach = np.zeros(count, int)
    np.maximum.at(reach, groups, np.diff(as_graph(count, links).tocsr().indptr) + 1)
    return np.asarray((2 * reach < np.bincount(groups, minlength=count))[groups[links[:, 0]]])


def join_into_runs(groups: Integers, links: Pairs, fixed: Sequence[Split | None]) -> Integers:
    """Join groups along links, unless a run grows too long or holds images fixed in two splits."""
    if not len(links):
        return groups
    longest = max(len(groups) / RUNS, min(SHORT_RUN, len(groups) / FEWEST_RUNS))
    sizes = np.bincount(groups).tolist()
    splits: list[set[Split | None]] = [set() for _ in sizes]
    for group, split in zip(groups.tolist(), fixed, strict=True):
        splits[group].add(split)
    between = groups[links]
    along = np.argsort(reverse_cuthill_mckee(as_graph(len(sizes), between).tocsr(), True))
    runs = DisjointSet(range(len(sizes)))
    for ends in between[np.lexsort(np.sort(along[between]).T)].tolist():
        first, second = runs[ends[0]], runs[ends[1]]
        size, both = sizes[first] + sizes[second], splits[first] | splits[second]
        if first != second and size <= longest and len(both - {None}) <= 1:
            runs.merge(first, second)
            sizes[runs[first]], splits[runs[first]] = size, both
    return np.array([runs[group] for group in groups.tolist()])
