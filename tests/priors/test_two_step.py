import json
import math

import numpy as np
import pytest
from helpers import call

from weftscan import UserError
from weftscan.data.dataset import Dataset
from weftscan.priors.anchors import anchor_ratios, coverage, merge_ratios, regroup_classes
from weftscan.priors.cf_tree import BRANCHES, DEPTH, CFTree
from weftscan.priors.features import FeatureSpace
from weftscan.priors.two_step import assign, count_by_distance_ratios, first_estimate, two_step
from weftscan.steps.cluster import cluster


def test_distance_and_bic_by_hand():
    space = FeatureSpace(np.array([[0.0], [2.0]]), np.array([[0], [1]]))
    # Overall variance 1. Alone: xi = -ln(1)/2 = 0. Merged: -2 (ln(1 + 1)/2 + ln 2).
    assert space.distance(*space.points) == pytest.approx(3 * math.log(2))
    assert space.bic(space.points) == pytest.approx(2 * (2 + 1) * math.log(2))


def test_the_count_from_spss_figures():
    ratios = dict(enumerate([3.076, 1.444, 1.751, 1.008, 1.515, 1.257, 1.034, 1.151, 1.150], 2))
    assert count_by_distance_ratios(ratios) == 2
    assert count_by_distance_ratios(ratios | {2: 1.9}) == 4  # no clear lead: the larger count
    assert first_estimate({1: 1000, 2: 500, 3: 300, 4: 290, 5: 100}) == 3
    assert first_estimate({1: 10, 2: 12}) == 1


def test_the_tree_stays_bounded_and_loses_nothing():
    space = FeatureSpace(np.random.default_rng(0).normal(size=(1500, 2)))
    tree = CFTree(space)
    for point in space.points:
        tree.add(point)
    assert tree.threshold > 0
    assert tree.depth <= DEPTH
    assert max(len(leaf.entries) for leaf in tree.root.leaves()) <= BRANCHES
    assert tree.subclusters.sum(0) == pytest.approx(space.points.sum(0))
    assert tree.root.entries.sum(0) == pytest.approx(space.points.sum(0))


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_planted_clusters_are_found_despite_an_outlier(count):
    rng = np.random.default_rng(count)
    angles = 2 * np.pi * np.arange(count) / count
    centres = 10 * np.c_[np.cos(angles), np.sin(angles)]
    spread = 0.5 if count > 1 else 0
    points = np.repeat(centres, 100, 0) + rng.normal(0, spread, (100 * count, 2))
    space = FeatureSpace(np.vstack([points, [[60, 60]]]) if count > 2 else points)
    clusters = two_step(space, seed=0)
    assert clusters[:, 0].tolist() == [100] * count
    assert np.abs(space.mean(clusters)[:, None] - centres).max(2).min(0).max() < 0.2


def test_a_category_alone_parts_clusters():
    kinds = np.arange(200)[:, None] % 2
    space = FeatureSpace(np.random.default_rng(0).normal(size=(200, 1)), kinds)
    groups = assign(space, two_step(space, seed=0))
    assert len(set(zip(groups, kinds[:, 0], strict=True))) == len(set(groups)) > 1


def planted_boxes():
    ratios = np.repeat([0.05, 0.06, 1, 1.1, 18, 20], 200) * np.random.default_rng(0).lognormal(
        0, 0.1, 1200
    )
    return np.c_[64 / np.sqrt(ratios), 64 * np.sqrt(ratios)], np.arange(1200) // 200


def test_planted_shapes_are_regrouped_and_covered():
    sizes, labels = planted_boxes()
    groups = regroup_classes(sizes, labels, seed=0)
    ratios = anchor_ratios([sizes[np.isin(labels, group)] for group in groups], seed=0)
    assert all(any({a, a + 1} <= set(group) for group in groups) for a in (0, 2, 4))
    assert coverage(sizes, ratios, np.array([64])).share == 1
    assert coverage(sizes, np.array([0.5, 1, 2]), np.array([64])).share == pytest.approx(
        1 / 3, abs=1e-3
    )


def test_centres_merge_to_nine():
    assert len(merge_ratios(np.linspace(-3, 3, 15))) == 9
    assert merge_ratios(np.log([0.1, 2, 2.1])) == pytest.approx([0.1, 2.05], rel=0.01)


def test_an_annotation_file_alone(tmp_path, params):
    entries = [{"name": "a.jpg", "defect_name": "断经", "bbox": [5, 0, 15, 200]}] * 3
    file = tmp_path / "anno.json"
    file.write_text(json.dumps(entries, ensure_ascii=False), "utf-8-sig")
    call("weftscan", "cluster", file, "--out", tmp_path / "out")
    priors = json.loads((tmp_path / "out/priors.json").read_bytes())
    assert priors["anchor_ratios"] == [pytest.approx(20, rel=0.01)]
    assert (len(priors["anchor_sizes"]), priors["groups"]) == (5, [["断经"]])
    assert [priors["coverage"][name]["share"] for name in ("clustered", "default")] == [1, 0]

    file.write_text(json.dumps([*entries, {"defect_name": "a", "bbox": [5, 0, 5, 9]}]))
    with pytest.raises(UserError, match="entry 4 has no area"):
        cluster(file, tmp_path / "out", params.cluster, 0)


def test_regrouping_applies_to_boxes_and_masks(prepared):
    plain, merged = Dataset(prepared.dataset), Dataset(prepared.dataset, [["hole", "knot"]])
    assert merged.info.classes == ["broken end", "broken pick", "hole + knot", "stain"]
    for before, after in zip(plain.records, merged.records, strict=True):
        assert after.labels.tolist() == [[0, 1, 2, 2, 3, 4][label] for label in before.labels]
        assert set(np.unique(merged.mask(after))) == {0, *(after.labels + 1)}
