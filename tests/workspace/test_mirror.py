"""The weekly loop: `run` with this week's folders, in a workspace that holds last week's."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import BIN, cloth, snapshot, write_image, write_text
from reviewing import review

from weftscan import UserError
from weftscan.common.files import LEARNED_STYLES
from weftscan.formats.archives import unzipping
from weftscan.formats.sources import read_sources
from weftscan.params import read_yaml, write_yaml

CORRECTED = "0 0.4 0.4 0.2 0.2\n"


def test_folders_are_added_swapped_and_removed(workspace, month, params):
    may, june, july = map(month, ("may", "june", "july"))
    for folders in ([may], [may, june], [may, july], [june]):
        workspace.run(*folders)
        sources = read_sources([workspace.mirror], params.ingest)
        images = {entry.image.stem for source in sources for entry in source.listing.entries}
        assert images == {f"{folder.name}{number}" for folder in folders for number in range(6)}
    assert sorted(path.name for path in workspace.mirror.iterdir()) == ["images", "labels"]


def test_a_file_and_a_folder_trade_places(workspace, month):
    may = month("may")
    write_text(may / "notes", "a file")
    write_text(may / "more/a", "in a folder")
    workspace.run(may)
    (may / "notes").rename(may / "was notes")
    (may / "more").rename(may / "notes")
    (may / "was notes").rename(may / "more")
    workspace.run(may)
    assert snapshot(workspace.mirror) == snapshot(may)


def test_data_that_another_dvc_project_versions(workspace, month):
    may = month("may")
    without = snapshot(may)
    for name in ("images.dvc", "labels/one.dvc", "dvc.yaml", "dvc.lock", ".dvc/config"):
        write_text(may / name, "outs:\n- path: images\n")
    workspace.run(may)
    assert snapshot(workspace.mirror) == without


def test_dropped_data_is_named_and_the_printed_command_restores_it(workspace, month, capsys):
    may, june, july = map(month, ("may", "june", "july"))
    workspace.run(may)
    workspace.git("config", "weftscan.autocommit", "false")
    workspace.run(may, june)
    assert "earlier" not in capsys.readouterr().err
    both = snapshot(workspace.mirror)

    workspace.run(june, july)
    said = capsys.readouterr().err
    assert "12 of its 25 files are dropped" in said
    assert f"weftscan run {may} {june} {july} --workspace {workspace.root}" in said
    [restore] = re.findall("To bring the earlier data back: (.*)", said)
    subprocess.run(restore, shell=True, check=True, env=os.environ | {"PATH": f"{BIN}:/bin"})
    assert snapshot(workspace.mirror) == both
    workspace.run(july)  # what was restored is no edit
    assert snapshot(workspace.mirror) == snapshot(july)


@pytest.mark.parametrize("names_its_copy", [True, False], ids=["new", "made by 0.1.0"])
def test_a_label_edited_in_the_workspace_is_never_overwritten(workspace, month, names_its_copy):
    may, june = month("may"), month("june")
    workspace.run(may)
    workspace.git("config", "weftscan.autocommit", "false")
    if not names_its_copy:
        record = workspace.root / "versioned-data.dvc"
        write_yaml(record, {"outs": read_yaml(record)["outs"]})
    write_text(workspace.mirror / "labels/may0.txt", CORRECTED)
    workspace.run()

    before = snapshot(workspace.mirror), (workspace.root / "params.yaml").read_bytes()
    with pytest.raises(UserError, match=r"overwrite your changes to .*labels/may0\.txt\. "):
        workspace.run(may, june, seed=5)
    assert (snapshot(workspace.mirror), (workspace.root / "params.yaml").read_bytes()) == before

    write_text(may / "labels/may0.txt", CORRECTED)
    write_text(may / "labels/may1.txt", "")
    workspace.run(may, june)
    assert snapshot(workspace.mirror / "may") == snapshot(may)


@pytest.mark.parametrize("edit", [Path.touch, Path.unlink])
def test_added_and_deleted_files_are_edits_too_until_the_copy_is_deleted(workspace, month, edit):
    may = month("may")
    workspace.run(may)
    edit(workspace.mirror / "labels" / ("may0.txt" if edit is Path.unlink else "mine.txt"))
    with pytest.raises(UserError, match="overwrite"):
        workspace.run(may)
    shutil.rmtree(workspace.mirror)
    workspace.run(may)
    assert snapshot(workspace.mirror) == snapshot(may)


def test_learned_styles_outlive_a_change_of_data(workspace, month):
    learned = workspace.mirror / LEARNED_STYLES / "denim/0.png"
    write_image(learned)
    for name in ("may", "june"):
        workspace.run(month(name))
    assert learned.exists()


def test_a_station_adds_to_the_data_and_nothing_else_of_it_is_copied(workspace, month, tmp_path):
    may, station, box = month("may"), tmp_path / "station", (50, 50, 60, 60)
    for key in ("r1", "r2"):
        review(station, key, cloth(200, 200), [("slub", box, "confirmed")])
    write_text(station / "password", "secret")
    write_image(station / LEARNED_STYLES / "denim/0.png")

    def gathered():
        names = snapshot(workspace.mirror).keys() - snapshot(may).keys()
        return sorted((name.parts[1], name.suffix) for name in names)

    workspace.run(may)
    with unzipping():
        workspace.run(Path(shutil.make_archive(tmp_path / "download", "zip", station)))
    assert snapshot(workspace.mirror).items() >= snapshot(may).items()
    both = [(key, suffix) for key in ("r1", "r2") for suffix in (".json", ".png")]
    assert gathered() == [("denim", ".png"), *both]

    shutil.rmtree(station / "reviewed-rolls/r1")  # as when the station's disk is full
    review(station, "r2", cloth(200, 200), [("slub", box, None)])
    workspace.run(may, station)
    workspace.run(may)
    assert gathered() == [("denim", ".png"), *both[:3]]

    shutil.rmtree(workspace.mirror)
    with pytest.raises(UserError, match="dvc pull"):
        workspace.run(station)


def test_dvcs_files_that_a_full_disk_cut_short(workspace, month):
    may = month("may")
    workspace.run(may)
    for name in ("versioned-data.dvc", "dvc.lock"):
        write_text(workspace.root / name, "")
    workspace.run()
    assert read_yaml(workspace.root / "versioned-data.dvc")["outs"][0]["nfiles"] == 12
    write_text(workspace.root / "dvc.lock", "schema: '2.0'\nstages:\n  register:\n    cm")
    with pytest.raises(UserError, match=r"can't read .*dvc\.lock\. .* delete it"):
        workspace.run(may)


def test_a_clone_without_the_earlier_data_still_says_that_it_goes(workspace, month, capsys):
    workspace.run(month("may"))
    for folder in (workspace.mirror, workspace.root / ".dvc/cache"):
        shutil.rmtree(folder)
    workspace.run(month("june"))
    assert "takes the place of the earlier data" in capsys.readouterr().err
