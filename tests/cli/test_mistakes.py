"""A user's mistake exits 2 with one message, before any training."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers import call, snapshot, write_image, write_text

from weftscan.cli.mistakes import reporting_mistakes

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")


def refusal(*arguments, **options):
    done = call("weftscan", *arguments, status=2, **options)
    assert not done.stdout
    [message] = done.stderr.splitlines()
    return message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "nowhere"], "nowhere does not exist"),
        (["run", "empty"], "empty holds no images"),
        (["run", "--set", "train.minuts=3"], "train.minutes"),
        (["run", "--set", "train.minutes=1e999"], "train.minutes"),
        (["run", "--methods", "yolo"], "weftnet"),
        (["run", "--preset", "fast"], "quick"),
        (["run", "--set", "train.weights=empty"], ".safetensors does not exist"),
        (["run", "--no-train"], "Give DATA"),
        (["predict", "nowhere.png"], "nowhere.png does not exist"),
        (["models"], "No model is registered"),
    ],
)
def test_nothing_is_created(tmp_path, arguments, cause):
    (tmp_path / "empty").mkdir()
    assert cause in refusal(*arguments, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["empty"]


def test_weights_that_cannot_be_fetched(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
    assert "train.weights=FOLDER" in refusal("run", cwd=tmp_path, env=offline)


@pytest.mark.parametrize("name", ["dvc.yaml", "outputs/thesis.txt", "params.yaml", "dvc.lock"])
def test_someone_elses_files_are_left_alone(tmp_path, name):
    write_text(tmp_path / name, "seed: 42")
    before = snapshot(tmp_path)
    assert name.split("/")[0] in refusal("run", "--workspace", tmp_path)
    assert snapshot(tmp_path) == before


def test_a_workspace_inside_the_data(prepared):
    assert "inside" in refusal("run", ".", cwd=prepared.data)


def test_too_few_images(tmp_path):
    write_image(tmp_path / "data/good/only.png")
    lines = call("weftscan", "run", "data", "--workspace", "w", cwd=tmp_path, status=2).stderr
    assert lines.splitlines()[-1].startswith("weftscan: Too few images")
    assert lines.count("weftscan:") == 1


def test_a_method_that_needs_boxes_says_so_before_any_change(tmp_path):
    for number in range(8):
        write_image(tmp_path / f"good/{number}.png")
    message = refusal("run", "good", "--methods=weftnet,wnet", "--workspace=w", cwd=tmp_path)
    assert message.startswith("weftscan: wnet can learn only from boxes")
    assert not (tmp_path / "w").exists()


def fill_a_disk(_):
    Path("/dev/full").write_bytes(b"x")


def fill_a_database(folder):
    with closing(sqlite3.connect(folder / "a.db")) as database:
        database.execute("PRAGMA max_page_count = 1")
        database.execute("CREATE TABLE runs (id)")


def write_to_a_read_only_database(folder):
    (folder / "a.db").touch()
    with closing(sqlite3.connect(f"file:{folder}/a.db?mode=ro", uri=True)) as database:
        database.execute("CREATE TABLE runs (id)")


@pytest.mark.parametrize(
    ("write", "remedy"),
    [
        pytest.param(fill_a_disk, "Make room", marks=ON_LINUX),
        (fill_a_database, "Make room"),
        (write_to_a_read_only_database, "permissions"),
    ],
)
def test_a_failed_write_is_one_message_though_a_library_wraps_it(tmp_path, capsys, write, remedy):
    def library():
        try:
            write(tmp_path)
        except Exception as error:
            raise RuntimeError("failed to transfer") from error

    with pytest.raises(SystemExit, match="2"), reporting_mistakes():
        library()
    [message] = capsys.readouterr().err.splitlines()
    assert remedy in message


def test_a_bug_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError), reporting_mistakes():
        divmod(1, 0)
