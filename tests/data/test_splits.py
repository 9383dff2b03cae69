from collections import Counter
from dataclasses import replace

from helpers import ingest_settings, record
from hypothesis import given
from hypothesis import strategies as st

from weftscan.data.splits import assign_splits

SETTINGS = ingest_settings(val=0.2, test=0.2)
kinds = st.lists(st.sampled_from([(), (0,), (1,), (0, 2)]), min_size=1, max_size=80)


def images(labels, prefix="a"):
    return [record(f"{prefix}{n}", [[0, 0, 5, 5]] * len(own), own) for n, own in enumerate(labels)]


def splits(records, own=None, history=None, seed=0):
    return {
        r.name: r.split for r in assign_splits(records, own or {}, history or {}, SETTINGS, seed)
    }


def test_each_class_and_good_cloth_get_their_shares():
    labels = [()] * 50 + [(0,)] * 20 + [(0, 1)] * 5
    counts = Counter(zip(labels, splits(images(labels)).values(), strict=True))
    for kind, fifth in (((), 10), ((0,), 4), ((0, 1), 1)):
        assert [counts[kind, s] for s in ("train", "val", "test")] == [3 * fifth, fifth, fifth]


def test_many_rare_classes_are_all_trained_on_and_fill_both_other_splits():
    assigned = list(splits(images([(label // 2,) for label in range(20)])).values())
    assert all("train" in assigned[start : start + 2] for start in range(0, 20, 2))
    assert Counter(assigned) == {"train": 12, "val": 4, "test": 4}


def test_the_seed_decides_and_the_order_does_not():
    records = images([(0,)] * 30)
    assert splits(records) == splits(records[::-1]) != splits(records, seed=1)


@given(kinds, kinds, st.booleans())
def test_added_images_move_no_earlier_one(first, added, in_training_folder):
    old, new = images(first), images(added, "b")
    own = {r.name: "train" for r in old + new} if in_training_folder else {}
    before = splits(old, own)
    assert before.items() <= splits(new + old, own, history=before, seed=5).items()


def test_copies_share_a_split():
    records = [record(f"{n}", [[0, 0, 5, 5]], group=f"g{n // 3}") for n in range(60)]
    assigned = splits(records)
    assert len({(r.group, assigned[r.name]) for r in records}) == 20


def test_a_carved_test_image_stays_held_out_when_the_set_gains_a_test_folder():
    old, new = images([(0,)] * 10), images([(0,)], "b")
    own = {r.name: "train" for r in old}
    before = splits(old, own)
    assert before.items() < splits(old + new, own | {"b0": "test"}, before).items()


def test_groups_that_a_new_image_joins_take_their_most_held_out_split():
    joined = [record(name, group="one") for name in ("trained", "calibrated", "new")]
    assert set(splits(joined, history={"trained": "train", "calibrated": "val"}).values()) == {
        "val"
    }


@given(st.lists(st.tuples(st.integers(3, 9), st.integers(0, 9)), min_size=1, max_size=7))
def test_every_style_has_good_cloth_in_every_split(sizes):
    records = [
        replace(one, style=f"fabric {number}")
        for number, (good, defective) in enumerate(sizes)
        for one in images([()] * good + [(number % 2,)] * defective, f"{number}-")
    ]
    assigned = splits(records)
    assert len({(r.style, assigned[r.name]) for r in records if r.is_good}) == 3 * len(sizes)


def test_classes_from_folders_get_their_shares():
    records = [
        replace(record(f"{label}-{n}"), known="defective", verdict_label=label)
        for label in (0, 1, None)
        for n in range(10)
    ]
    assigned = splits(records)
    counts = Counter((r.verdict_label, assigned[r.name]) for r in records)
    for label in (0, 1, None):
        assert [counts[label, split] for split in ("train", "val", "test")] == [6, 2, 2]
