"""weftscan-line, installed alone in an environment of its own."""

import json
import os
import shutil
import subprocess
import zipfile
from importlib.metadata import distributions

import pytest
from helpers import BIN, CHECKOUT, call
from station.running import station_process, until

pytestmark = pytest.mark.slow
ALONE = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
MOST_MEGABYTES = 600


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A folder with an exported `model`, and the `frames` of a roll."""
    folder = tmp_path_factory.mktemp("line")
    workspace = ("--workspace", folder / "workspace")
    short = ("--set=sample.images=60", "--set=train.steps=60", "--set=register.floor=0")
    call("weftscan", "run", *short, "--set=grade.limit=28", *workspace)
    call("weftscan", "export", "--out", folder / "model", *workspace)
    call("weftscan", "sample", "--frames=8", "--out", folder / "frames")
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(CHECKOUT / "line", tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """Of a repository with the checkout's files as they are now, committed or not."""
    repository = tmp_path_factory.mktemp("repository")
    for name in ("line", "src"):
        shutil.copytree(CHECKOUT / name, repository / name, symlinks=True)
    shutil.copy(CHECKOUT / ".gitignore", repository)
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "--message=All"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return f"git+{repository.as_uri()}#subdirectory=line"


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    call("python", "-m", "venv", "--without-pip", folder)
    return folder


def build(project, out):
    call("python", "-m", "build", "--outdir", out, project)
    return next(out.glob("*.whl"))


def results(programs, work, out, env=None):
    """What the line's commands and the API make of the roll."""

    def weftscan(*arguments):
        return call(programs / "weftscan", *arguments, cwd=work, env=env).stdout

    frame = min((work / "frames").glob("*.jpg"))
    api = "import sys, weftscan; print(weftscan.load('model').predict(sys.argv[1]).to_dict())"
    grade = json.loads(weftscan("roll", "frames", "--mm-per-px=0.5", "--model=model", "--out", out))
    size = ("--length-m", grade["length_m"], "--width-mm", grade["width_mm"])
    labels = ("--format=tianchi", "--out", f"{out}-labels")
    return {
        "roll": grade,
        "defects": (out / "defects.csv").read_text("utf-8"),
        "grade": weftscan("grade", out / "defects.csv", *size),
        "predict": weftscan("predict", frame, "--model=model", *labels),
        "api": call(programs / "python", "-c", api, frame, cwd=work, env=env).stdout,
    }


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_alone_it_is_small_and_grades_as_the_full_package_does(
    source, request, venv, work, tmp_path
):
    programs = venv / "bin"
    pip = ("pip", "--python", programs / "python")
    call(*pip, "uninstall", "--yes", "weftscan-line", env=ALONE)
    pinned = ("--constraint", CHECKOUT / "constraints.txt")  # so that scores agree to the digit
    call(*pip, "install", "--no-compile", *pinned, request.getfixturevalue(source), env=ALONE)

    installed = {one["name"] for one in json.loads(call(*pip, "list", "--format=json").stdout)}
    assert "weftscan-line" in installed
    assert not installed & {"torch", "dvc", "mlflow"}

    on_the_line = results(programs, work, tmp_path / "line", ALONE)
    assert on_the_line == results(BIN, work, tmp_path / "full")
    assert on_the_line["roll"]["points"] > 0
    assert on_the_line["roll"]["rules"]["limit"] == 28
    assert "weftscan-sample version 1" in (tmp_path / "line/report.html").read_text("utf-8")
    station = (programs / "weftscan", "station", "frames", "--mm-per-px=0.5", "--model=model")
    with station_process(work, *station, f"--data={tmp_path}/data", env=ALONE) as (screen, _):
        until(lambda: screen.get("status")["camera"]["frames"] == 8)
        assert screen.post("rolls/1/end")["grade"] == on_the_line["roll"]
        assert "<title>" in screen.http.get("/").text
    refusal = call(programs / "weftscan", "run", status=2, cwd=tmp_path, env=ALONE).stderr
    assert "Install the full package" in refusal
    files = (path for path in venv.rglob("*") if not path.is_symlink())  # with the bytecode in use
    assert sum(file.stat().st_size for file in files) < MOST_MEGABYTES * 1e6


def test_both_packages_hold_the_same_files_so_either_may_be_installed_last(wheel, tmp_path):
    def installed(path):
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            code = {name: archive.read(name) for name in names if name.startswith("weftscan/")}
        [package] = distributions(path=[str(path)])
        return code, list(package.entry_points.select(group="console_scripts"))

    code, scripts = installed(wheel)
    assert (code, scripts) == installed(build(CHECKOUT, tmp_path))
    listed = ["git", "ls-files", "weftscan"]  # with the pages, the font and the studies
    assert set(subprocess.check_output(listed, cwd=CHECKOUT / "src", text=True).split()) <= {*code}
