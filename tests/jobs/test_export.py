from contextlib import chdir
from pathlib import Path

import pytest
from bundles import write_dummy_bundle
from helpers import snapshot, stand_in_detector, write_text

from weftscan import UserError, start_roll
from weftscan.inference.bundle import Bundle
from weftscan.jobs.export import carried_rules, export_bundle
from weftscan.loading.origin import FoundBundle
from weftscan.loading.references import find_bundle
from weftscan.rolls.camera import Camera
from weftscan.workspace.edits import EditedParams, changes_from_flags
from weftscan.workspace.layout import PIPELINE_MARK, Workspace

NOWHERE = Workspace(Path(__file__).parent)


@pytest.fixture
def found(tmp_path):
    return FoundBundle(write_dummy_bundle(tmp_path / "cached"), "weftscan version 3")


@pytest.fixture
def out(found, tmp_path):
    export(found, tmp_path / "out")
    return tmp_path / "out"


def export(found, out, workspace=NOWHERE):
    return export_bundle(found, workspace, out)


def find(folder):
    return find_bundle(str(folder), NOWHERE)


def test_an_export_holds_every_file_and_knows_its_version_anywhere(found, out, tmp_path):
    assert snapshot(found.folder).items() <= snapshot(out).items()
    export(find(out.rename(tmp_path / "carried")), tmp_path / "again")
    assert find(tmp_path / "again").name == "weftscan version 3"
    assert find(found.folder).name == "a bundle folder"


def test_a_newer_export_replaces_an_older_one_whole(found, out):
    (found.folder / "styles/twill.bin").unlink()
    export(found._replace(name="weftscan version 4"), out)
    assert find(out).name == "weftscan version 4"
    assert not (out / "styles/twill.bin").exists()


@pytest.mark.parametrize("name", ["styles/twill.bin", "styles/satin.bin"])
def test_a_changed_export_says_so_and_is_never_replaced(found, out, name):
    write_text(out / name, "learned on the line")
    before = snapshot(out)
    assert find(out).name == "weftscan version 3, changed since its export"
    with pytest.raises(UserError, match="changes would be lost"):
        export(found, out)
    assert snapshot(out) == before


@pytest.mark.parametrize("target", ["mine", "mine/notes.txt", "other", "cached", "cached/inner"])
def test_nothing_else_is_written_over(found, tmp_path, target):
    write_text(tmp_path / "mine/notes.txt", "mine")
    write_dummy_bundle(tmp_path / "other")
    before = snapshot(tmp_path)
    with pytest.raises(UserError):
        export(found, tmp_path / target)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("graph", ["model.onnx", "model.int8.onnx"])
def test_a_graph_that_was_damaged_on_the_way_is_refused(out, graph):
    write_text(out / graph, "cut sh")
    with pytest.raises(UserError, match="Copy the bundle again"):
        find(out)


def test_a_model_that_the_line_could_not_run_is_not_exported(found, tmp_path):
    (found.folder / "model.int8.onnx").unlink()
    with pytest.raises(UserError, match=r"model\.int8\.onnx is missing"):
        export(found, tmp_path / "out")
    Bundle.load(found.folder).model_copy(update={"thresholds": None}).save(found.folder)
    with pytest.raises(UserError, match="no thresholds"):
        export(found, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_workspaces_grading_rules_travel_with_it(found, tmp_path):
    workspace = Workspace(tmp_path / "mill")
    write_text(workspace.pipeline, PIPELINE_MARK.decode())
    write_text(
        workspace.params, "grade: {limit: 28, limit_per: 100 m2, holes: [破洞, 'a: b', '7']}"
    )
    export(found, tmp_path / "out", workspace)
    export(find(tmp_path / "out"), tmp_path / "again")
    assignments = carried_rules(tmp_path / "again", NOWHERE)
    rules = EditedParams(None, changes_from_flags(assignments)).params.grade
    assert (rules.limit, rules.limit_per, rules.holes) == (28, "100 m2", ["破洞", "a: b", "7"])
    assert len(assignments) == 3
    detector = stand_in_detector()
    detector.folder = tmp_path / "again"
    with chdir(tmp_path):
        assert start_roll(detector, Camera(1)).rules == rules
    assert carried_rules(tmp_path / "out", workspace) == carried_rules(found.folder, NOWHERE) == []
