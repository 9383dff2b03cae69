import shutil

import pytest

from weftscan import UserError
from weftscan.params import DEFAULTS, load_params, read_yaml
from weftscan.workspace.departures import describe_settings
from weftscan.workspace.edits import EditedParams, changes_from_flags


@pytest.fixture
def file(tmp_path):
    return shutil.copyfile(DEFAULTS / "params.yaml", tmp_path / "params.yaml")


def edit(file, *assignments, **flags):
    EditedParams(file, changes_from_flags(list(assignments), **flags)).write(file)


def test_a_flag_changes_one_line_and_keeps_its_comment(file, capsys):
    before = file.read_text().splitlines()
    edit(file, minutes=7.5)
    [changed] = set(file.read_text().splitlines()) - set(before)
    assert changed.split()[:5] == ["minutes:", "7.5", "#", "for", "each"]
    assert "train.minutes: null -> 7.5" in capsys.readouterr().err


def test_missing_keys_take_defaults_and_dvc_gets_its_sections(file, params):
    file.write_bytes(b"\xef\xbb\xbfweftnet:\r\n  learning_rate: 1e-2\r\naugment:\r\n")
    edit(file)
    assert load_params(file).by_method["weftnet"].learning_rate == 0.01
    assert load_params(file).train == params.train
    assert read_yaml(file).keys() == read_yaml(DEFAULTS / "params.yaml").keys()
    assert "draw" in read_yaml(file)["augment"]


def test_settings_that_have_added_up_are_named(file):
    assert describe_settings(load_params(file)) == "the defaults"
    edit(file, "wnet.swin=null", "data=elsewhere")
    edit(file, "ingest.rename={油污: stain}")
    changes = 'but for ingest.rename={"油污": "stain"}, wnet.swin=null'
    assert describe_settings(load_params(file)) == f"the defaults, {changes}"
    edit(file, preset="paper")
    assert describe_settings(load_params(file)) == f"the paper preset, {changes}"


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_the_default_preset_undoes_another(file, params, preset):
    edit(file, preset=preset)
    assert load_params(file) != params
    edit(file, preset="default")
    assert load_params(file) == params


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("train.minuts=3", "Did you mean `train.minutes`"),
        ("train.minutes=-1", "`train.minutes` can't be -1"),
        ("train.minutes=.nan", "`train.minutes` can't be"),
        ("weftnet.width=wide", "`weftnet.width` can't be 'wide'"),
        ("capsnet.primary=[1e999, 3, 1]", "`capsnet.primary` can't be"),
        ("seed=2020-13-45", "not valid YAML"),
        ("seed.x=1", "unknown setting"),
        ("methods=[yolo]", "no method `yolo`"),
        ("ingest.val=0.9", "less than 1"),
        ("seed", "KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named_and_not_written(file, assignment, message):
    before = file.read_bytes()
    with pytest.raises(UserError, match=message):
        edit(file, assignment)
    assert file.read_bytes() == before
