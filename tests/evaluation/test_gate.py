"""The gate, with stand-in models whose blind spots are known."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import stand_in_detector

from weftscan.data.dataset import Dataset, DatasetInfo, DatasetWriter, Sample
from weftscan.evaluation.contest import judge, unseen_by_both
from weftscan.imaging import images
from weftscan.imaging.boxes import as_boxes

# A patch of grey level g scores 0.9 - g / 100, so a threshold picks how faint a model can see.
ALL, MOST, HALF, JUMPY = 0.605, 0.655, 0.755, 0.3


def make_dataset(folder, defective=30, good=20, classes=("dark",), copies=1):
    writer, records = DatasetWriter(folder), []
    for number in range(defective + good):
        for copy in range(copies):
            pixels = np.full((64, 64, 1), 200, np.uint8)
            pixels[0, :2, 0] = 100 + number, 100 + copy
            pixels[20:30, 20:30] = number if number < defective else 50
            boxes = as_boxes([20, 20, 30, 30] * (number < defective))
            sample = Sample(pixels, boxes, np.zeros(len(boxes), int))
            record = writer.add(f"{number}-{copy}", images.encode(pixels), sample)
            records.append(replace(record, split="test", group=str(number)))
    info = DatasetInfo(classes=list(classes), channels=1, has_masks=False, synthetic=True)
    writer.finish(records, info)
    return Dataset(folder)


def model(threshold, learnt=10, classes=("dark",)):
    detector = stand_in_detector()
    detector.bundle.thresholds.score = threshold
    detector.bundle.data.trained_on = list(map(str, range(learnt)))
    detector.bundle.task.classes = list(classes)
    return detector


@pytest.fixture
def verdict(params):
    def give(challenger, champion, dataset, measure="f1", **changes):
        settings = params.registration.gate.model_copy(update={"draws": 200, **changes})
        return judge(challenger, champion, dataset, measure, 0.5, settings, 0)

    return give


def failures(verdict):
    return " ".join(check.reason for check in verdict.checks if not check.passed)


@pytest.mark.parametrize(
    ("challenger", "champion", "changes", "refusal"),
    [
        ((ALL,), (HALF,), {}, ""),
        ((ALL,), (ALL,), {}, "better in 0% of draws"),
        ((ALL,), (ALL + 0.01,), {}, "where it takes 90%"),  # one more defect: 64% of draws
        ((ALL,), (ALL + 0.01,), {"confidence": 0.55}, ""),
        ((ALL, 11), (ALL, 10), {}, ""),
        ((ALL, 11), (ALL, 10), {"more_data_suffices": False}, "better in 0%"),
        ((ALL + 0.01, 99), (ALL, 10), {}, "against the champion's 1.000"),
        ((JUMPY,), (0.89,), {}, "20 of 20"),
        ((JUMPY,), (0.89,), {"false_alarm_budget": 0.9}, ""),
        ((MOST,), (JUMPY,), {}, "dark from 30 to 25 of 30"),
        ((MOST,), (JUMPY,), {"recall_tolerance": 0.2}, ""),
        ((MOST,), (JUMPY,), {"class_examples": 31}, ""),
    ],
)
def test_rules(verdict, tmp_path, challenger, champion, changes, refusal):
    result = verdict(model(*challenger), model(*champion), make_dataset(tmp_path), **changes)
    assert result.passed == (not refusal), result
    assert refusal in failures(result)


def test_unknown_false_alarms_do_not_block(verdict, tmp_path):
    assert verdict(model(JUMPY), model(HALF), make_dataset(tmp_path, good=0)).passed


def test_too_little_evidence_keeps_the_champion(verdict, tmp_path):
    copies_of_four = make_dataset(tmp_path / "a", defective=4, copies=5)
    assert "Too little" in failures(verdict(model(ALL), model(0.95), copies_of_four))
    no_masks = make_dataset(tmp_path / "b")
    assert "Too little" in failures(verdict(model(ALL), model(HALF), no_masks, "mean_dice"))


def test_a_group_is_left_out_if_either_model_saw_any_of_it(tmp_path):
    dataset, first, second = make_dataset(tmp_path, 2, 1, copies=2), model(ALL), model(ALL)
    first.bundle.data.trained_on = [dataset.records[0].sha256[:16]]
    second.bundle.data.calibrated_on = [dataset.records[5].sha256[:16]]
    assert [r.name for r in unseen_by_both(dataset, first.bundle, second.bundle)] == ["1-0", "1-1"]


def test_renaming_a_class_does_not_let_a_worse_model_win(verdict, tmp_path):
    dataset = make_dataset(tmp_path, classes=["破洞"])
    worse = verdict(model(HALF, classes=["破洞"]), model(ALL), dataset)
    assert "破洞 from 30 to 15" in failures(worse)
    assert "new: 破洞; gone: dark" in worse.checks[1].reason
    assert verdict(model(ALL, classes=["破洞"]), model(HALF), dataset).passed


def test_classes_are_matched_by_name_and_not_by_number(verdict, tmp_path):
    dataset = make_dataset(tmp_path, classes=["dark", "other"])
    misnames = model(ALL, classes=["other", "dark"])
    assert verdict(model(HALF, classes=["dark", "other"]), misnames, dataset).passed
