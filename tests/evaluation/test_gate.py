"""The gate, with stand-in models whose blind spots are known."""

import pytest
from helpers import cloth
from scoring_helpers import SIDE, defective, good, model, write_dataset

from weftscan.evaluation.contest import judge, unseen_by_both
from weftscan.inference.styles import Style

# A spot of grey level g scores 0.9 - g / 100, so a threshold picks how faint a model can see.
ALL, MOST, HALF, JUMPY = 0.605, 0.655, 0.755, 0.3
FINE, COARSE = 5, 16  # the pitches of two weaves


def labelled():
    return defective(range(30)) + good(20, spot=50)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("labelled"), labelled())


@pytest.fixture
def verdict(params):
    def give(challenger, champion, dataset, measure="f1", own=(), **changes):
        settings = params.registration.gate.model_copy(update={"draws": 100, **changes})
        return judge(challenger, champion, dataset, set(own), measure, 0.5, settings, 0)

    return give


def failures(verdict):
    return " ".join(check.reason for check in verdict.checks if not check.passed)


def reasons(verdict):
    return " ".join(check.reason for check in verdict.checks)


def knowing(detector, **pitches):
    for name, pitch in pitches.items():
        views = (cloth(SIDE, SIDE, seed=seed, pitch=pitch)[..., None] for seed in range(3))
        detector.bundle.styles[name] = Style.of(views)
    return detector


@pytest.mark.parametrize(
    ("challenger", "champion", "changes", "refusal"),
    [
        ((ALL,), (HALF,), {}, ""),
        ((ALL,), (ALL,), {}, "better in 0% of draws"),
        ((ALL,), (ALL + 0.01,), {}, "where it takes 90%"),  # one more defect: 64% of draws
        ((ALL,), (ALL + 0.01,), {"confidence": 0.51}, ""),
        ((ALL, 11), (ALL, 10), {}, ""),
        ((ALL, 9), (ALL, 10), {}, ""),  # an image was removed, or its labels were corrected
        ((ALL, 11), (ALL, 10), {"more_data_suffices": False}, "better in 0%"),
        ((ALL + 0.01, 99), (ALL, 10), {}, "against the champion's 1.000"),
        ((JUMPY,), (0.89,), {}, "20 of 20"),
        ((JUMPY,), (0.89,), {"false_alarm_budget": 0.9}, ""),
        ((MOST,), (JUMPY,), {}, "dark from 30 to 25 of 30"),
        ((MOST,), (JUMPY,), {"recall_tolerance": 0.2}, ""),
        ((MOST,), (JUMPY,), {"class_examples": 31}, ""),
    ],
)
def test_rules(verdict, dataset, challenger, champion, changes, refusal):
    result = verdict(model(*challenger), model(*champion), dataset, **changes)
    assert result.passed == (not refusal), result
    assert refusal in failures(result)
    assert not result.needs_a_person


def test_without_good_images_the_cloth_around_defects_shows_a_jumpy_model(verdict, tmp_path):
    dataset = write_dataset(tmp_path, defective(range(30), stray=50))
    assert verdict(model(ALL), model(HALF), dataset).passed
    assert "as an estimate: 30 of 30" in failures(verdict(model(JUMPY), model(HALF), dataset))


def test_too_little_evidence_keeps_the_champion(verdict, dataset, tmp_path):
    copies = [copy for group in "abcd" for copy in defective([0] * 5, group=group)]
    copies_of_four = write_dataset(tmp_path, copies)
    assert "Too little" in failures(verdict(model(ALL), model(0.95), copies_of_four))
    assert "Too little" in failures(verdict(model(ALL), model(HALF), dataset, "mean_dice"))


def test_a_group_is_left_out_if_either_model_saw_any_of_it(tmp_path):
    dataset = write_dataset(tmp_path, [copy for group in "abc" for copy in good(2, group=group)])
    first, second = model(ALL), model(ALL)
    first.bundle.data.trained_on = [dataset.records[0].sha256[:16]]
    second.bundle.data.calibrated_on = [dataset.records[5].sha256[:16]]
    assert [r.name for r in unseen_by_both(dataset, first.bundle, second.bundle)] == ["2", "3"]


def test_renaming_a_class_does_not_let_a_worse_model_win(verdict, tmp_path):
    dataset = write_dataset(tmp_path, labelled(), ["破洞"])
    worse = verdict(model(HALF, classes=["破洞"]), model(ALL), dataset)
    assert "破洞 from 30 to 15" in failures(worse)
    assert "new: 破洞; gone: dark" in reasons(worse)
    assert verdict(model(ALL, classes=["破洞"]), model(HALF), dataset).passed


def test_classes_are_matched_by_name_and_not_by_number(verdict, tmp_path):
    dataset = write_dataset(tmp_path, labelled(), ["dark", "other"])
    misnames = model(ALL, classes=["other", "dark"])
    assert verdict(model(HALF, classes=["dark", "other"]), misnames, dataset).passed


@pytest.mark.parametrize(
    ("kept", "gone", "waits"),
    [(0, 27, True), (0, 2, True), (20, 20, True), (40, 0, False), (40, 8, False), (6, 3, False)],
)
def test_it_waits_for_a_person_if_the_champions_test_images_are_gone(
    verdict, dataset, kept, gone, waits
):
    own = [record.sha256 for record in dataset.records[:kept]] + list(map(str, range(gone)))
    result = verdict(model(ALL), model(HALF), dataset, own=own)
    assert (result.needs_a_person, result.passed) == (waits, not waits)
    assert (
        f"{gone} of the champion's {kept + gone} test images are gone" in reasons(result)
    ) == waits


def test_new_data_cannot_hide_a_loss_on_the_champions_own_test_images(verdict, tmp_path):
    dataset = write_dataset(tmp_path, defective([28] * 5) + defective([0] * 60) + good(30, spot=28))
    own = [record.sha256 for record in dataset.records[:5]]
    assert verdict(model(MOST), model(ALL), dataset).passed
    refusal = failures(verdict(model(MOST), model(ALL), dataset, own=own))
    assert refusal == "On the champion's own test images, defects found fell from 5 to 0 of 5."


@pytest.mark.parametrize(
    ("lost", "refusal"), [(2, ""), (6, "twill, defects found fell from 8 to 2")]
)
def test_no_style_may_get_worse_by_more_than_noise(verdict, tmp_path, lost, refusal):
    twill = defective([28] * lost + [0] * (8 - lost), style="twill")
    plain = defective([0] * 60, style="plain") + good(30, spot=28, style="plain")
    result = verdict(model(MOST), model(ALL), write_dataset(tmp_path, twill + plain))
    assert result.passed == (not refusal), result
    assert refusal in failures(result)


def test_one_styles_false_alarms_cannot_hide_among_the_others_good_images(verdict, tmp_path):
    pictures = defective(range(30)) + good(110) + good(5, spot=28, style="twill")
    refusal = failures(verdict(model(ALL), model(HALF), write_dataset(tmp_path, pictures)))
    assert refusal == "On the style twill, good images flagged rose from 0 to 5 of 5."


def test_styles_go_by_look_so_a_new_one_is_a_gain_and_a_lost_one_a_loss(verdict, tmp_path):
    fine = defective([0] * 6, pitch=FINE, style="a")
    dataset = write_dataset(tmp_path, fine + good(3, pitch=COARSE, style="b"))
    both, one = knowing(model(ALL), a=FINE, b=COARSE), knowing(model(ALL), b=FINE)
    gain = verdict(both, one, dataset, "found_ap")
    assert gain.passed
    assert "having learnt the style b" in reasons(gain)
    loss = failures(verdict(one, both, dataset, "found_ap"))
    assert "doesn't know these styles of the champion: b." in loss
    assert "On the style b, it can't judge" in loss


def test_cloth_that_a_model_cannot_judge_is_no_defect_found(verdict, dataset):
    blind = knowing(model(ALL, learnt=99), other=COARSE)
    refusal = failures(verdict(blind, model(HALF), dataset, "found_ap"))
    assert "dark from 15 to 0 of 30" in refusal
    assert "Good images flagged: 20 of 20" in refusal


def test_drawn_defects_stand_in_while_real_ones_are_too_few(verdict, tmp_path):
    drawn = defective(range(30), "outlined", drawn=True)
    dataset = write_dataset(tmp_path, drawn + defective([0], "defective") + good(10), classes=[])
    better = verdict(model(ALL, 11, []), model(HALF, 10, []), dataset, "tianchi")
    assert better.passed
    assert "30 drawn test defects" in reasons(better)
    assert "found_ap on drawn defects" in reasons(better)
    worse = verdict(model(HALF, 11, []), model(ALL, 10, []), dataset, "tianchi")
    assert "drawn defects from 30 to 15 of 30" in failures(worse)


@pytest.mark.parametrize(("presumed", "flagged", "passes"), [(1, 4, 1), (0, 4, 0), (1, 30, 0)])
def test_a_few_flagged_images_pass_if_they_are_only_presumed_good(
    verdict, tmp_path, presumed, flagged, passes
):
    mostly_good = good(flagged, spot=27, presumed=bool(presumed))
    mostly_good += good(40 - flagged, presumed=bool(presumed))
    dataset = write_dataset(tmp_path, defective([0] * 5 + [29] * 20) + mostly_good)
    assert verdict(model(ALL), model(HALF), dataset).passed == passes
