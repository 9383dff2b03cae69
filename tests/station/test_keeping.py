"""Nothing that a screen has shown is lost, and the disk never overflows."""

import os
import shutil
import signal
import sqlite3
import threading
from contextlib import closing

import pytest
from station.running import roll_frames, running_station, station_process, until, write_model

from weftscan.common.errors import UserError
from weftscan.loading.origin import FoundBundle, Origin
from weftscan.rolls.camera import Camera
from weftscan.station.store.disk import size_of

SPECKS = [(100 + 10 * n, 200 + 384 * n, 112 + 10 * n, 212 + 384 * n) for n in range(12)]


@pytest.fixture
def screen(tmp_path):
    with running_station(tmp_path) as started:
        yield started


def test_after_a_kill_the_roll_goes_on_with_all_that_was_shown(tmp_path):
    frames = roll_frames(40, *SPECKS)
    (tmp_path / "frames").mkdir()
    write_model(tmp_path / "model")
    with station_process(tmp_path) as (screen, process):
        screen.post("rolls", name="R-17")
        screen.feed(frames[:8])
        until(lambda: not screen.get("rolls/1/defects")[0]["open"])
        screen.post("rolls/1/reviews", action="relabel", defect=1, label="hole", by="Ann")
        screen.drop(frames[8:30])
        until(lambda: screen.get("rolls/1")["length_m"] > 1.1)
        shown = screen.get("rolls/1/defects")
        process.kill()
    screen.drop(frames[30:36])  # the camera goes on
    write_model(tmp_path / "model", method="newer")

    with station_process(tmp_path) as (screen, process):
        until(lambda: screen.get("rolls/1")["length_m"] == 4.608)
        before_stop = screen.get("rolls/1")["grade"]["uninspected_m"]
        process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 0

    with station_process(tmp_path) as (screen, _):
        screen.feed(frames[36:])
        roll, defects = screen.post("rolls/1/end"), screen.get("rolls/1/defects")
        assert screen.get("rolls/1/defects/1")["history"][0]["by"] == "Ann"
        assert all(screen.get(f"rolls/1/defects/{own['id']}")["picture"] for own in shown)
        assert screen.run_roll(frames[:2])["bundle_id"] != roll["bundle_id"]
    assert (roll["name"], roll["length_m"]) == ("R-17", 5.12)
    assert roll["grade"]["uninspected_m"] == before_stop  # a clean stop leaves no gap
    assert {(d["id"], d["label"], d["review"]) for d in shown} <= {
        (d["id"], d["label"], d["review"]) for d in defects
    }
    for _, top, _, bottom in SPECKS:  # each is listed once, or lies in a gap
        there = [d for d in defects if d["y_mm"] < bottom and d["y_mm"] + d["length_mm"] > top]
        assert there
        assert sum(d["kind"] == "defect" for d in there) <= 1


def test_the_names_of_pictures_and_corrections_are_flushed(screen, tmp_path, monkeypatch):
    flushed = set()
    monkeypatch.setattr(os, "fsync", lambda handle: flushed.add(os.fstat(handle).st_ino))
    screen.run_roll(roll_frames(4, SPECKS[0]))
    screen.post("rolls/1/reviews", action="confirm", defect=1)
    screen.station.archive.save_corrections()
    for pattern in ("rolls/*/pictures", "reviewed-rolls/*"):
        [folder] = (tmp_path / "data").glob(pattern)
        assert folder.stat().st_ino in flushed


def test_with_other_cameras_the_interrupted_roll_is_ended(tmp_path):
    with running_station(tmp_path) as screen:
        screen.feed(roll_frames(4, SPECKS[0]))
    with closing(sqlite3.connect(tmp_path / "data/station.db")) as database, database:
        database.execute("UPDATE rolls SET judged_mm = 400")  # as a kill would leave it
    with running_station(tmp_path, camera=Camera(0.5)) as screen:
        [roll] = screen.get("rolls")
        assert (roll["running"], roll["grade"]["uninspected_m"]) == (False, 0.112)


def test_cloth_beside_the_camera_is_uninspected_before_a_roll_ends_and_if_it_is_cut_short(tmp_path):
    with running_station(tmp_path, camera=Camera(1, width_mm=1000)) as screen:
        assert screen.feed(roll_frames(4))["grade"]["verdict"] == "incomplete"
    with running_station(tmp_path, camera=Camera(0.5)) as screen:
        grade = screen.get("rolls/1")["grade"]
        assert grade["verdict"] == "incomplete"
        assert grade["uninspected_m2"] == pytest.approx(0.488 * 0.512, abs=1e-4)


def test_the_files_of_a_running_roll_accept_no_cloth_that_is_yet_to_be_judged(screen):
    assert screen.feed(roll_frames(2))["grade"]["verdict"] == "accepted"  # so far
    assert screen.get("rolls/1/grade.json")["verdict"] == "incomplete"
    screen.post("rolls/1/end")
    assert screen.get("rolls/1/grade.json")["verdict"] == "accepted"


@pytest.mark.parametrize("is_silent", [False, True])
def test_it_starts_from_its_own_copy_while_the_registry_is_down(tmp_path, monkeypatch, is_silent):
    is_up = threading.Event()

    def registry(*_):
        if not is_up.wait(30 if is_silent else 0):
            raise UserError("MLflow failed.")
        return FoundBundle(tmp_path / "model", "weftscan version 3")

    monkeypatch.setattr("weftscan.loading.references._registered", registry)
    monkeypatch.setattr("weftscan.station.models.START_PATIENCE_S", 0.2)
    is_up.set()
    with running_station(tmp_path, model="champion") as screen:
        screen.feed(roll_frames(2))
    is_up.clear()
    with running_station(tmp_path, model="champion") as screen:
        [alarm] = screen.get("status")["alarms"]
        assert alarm["text"].startswith("weftscan version 3 stays in use.")
        roll = screen.run_roll(roll_frames(4, SPECKS[0], seed=1))
        assert (roll["model"], roll["grade"]["defects"]) == ("weftscan version 3", 1)
        is_up.set()
        until(lambda: not screen.get("status")["alarms"])


def test_its_copy_keeps_its_rules_and_stands_in_for_no_other_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a workspace would have rules of its own
    model = write_model(tmp_path / "exported")
    Origin.of(model, "weftscan version 3", {"limit": 17}).save(model)
    with running_station(tmp_path, model=str(model)):
        shutil.rmtree(model)
    with running_station(tmp_path, model=str(model)) as screen:
        assert screen.run_roll(roll_frames(2))["grade"]["rules"]["limit"] == 17
        assert [alarm["kind"] for alarm in screen.get("status")["alarms"]] == ["model"]
    with (
        pytest.raises(UserError, match="misspelt"),
        running_station(tmp_path, model=str(tmp_path / "misspelt")),
    ):
        pass


def test_the_cap_takes_cloth_then_pictures_then_rolls_and_reviews_last(screen, tmp_path):
    archive, data = screen.station.archive, tmp_path / "data"
    for _ in range(3):
        screen.run_roll(roll_frames(12, *SPECKS[:3]))
    screen.post("rolls/1/reviews", action="confirm", defect=1)
    archive.save_corrections()

    def kept():
        counts = (len(list(data.glob(f"rolls/*/{kind}/**/*.*"))) for kind in ("cloth", "pictures"))
        return *map(bool, counts), [roll["id"] for roll in screen.get("rolls")]

    archive.db.shrink()
    assert archive.cap.used == pytest.approx(size_of(data), abs=1000)
    stages = [kept()]
    while stages[-1][2]:
        archive.cap.most = archive.cap.used - 1
        archive.cap.make_room()
        stages += [kept()] * (kept() != stages[-1])
        assert any(data.glob("reviewed-rolls/*/*.png")) == (1 in stages[-1][2])
    assert stages[:3] == [
        (True, True, [3, 2, 1]),
        (False, True, [3, 2, 1]),
        (False, False, [3, 2, 1]),
    ]
    assert all(1 in rolls for *_, rolls in stages[:-1])


def test_a_running_roll_stays_within_the_cap(screen, tmp_path):
    screen.station.archive.cap.most = most = 3_000_000
    screen.run_roll(roll_frames(200, *SPECKS[:2]))
    assert most / 2 < size_of(tmp_path / "data") < most + 100_000
    view = "/api/rolls/1/cloth.jpg?x_mm=0&width_mm=512&length_mm=500&y_mm="
    assert [screen.http.get(f"{view}{y}").status_code for y in (0, 25_000)] == [404, 200]
    assert "picture.jpg" in screen.get("rolls/1/defects/1")["picture"]["url"]


def test_a_folder_that_is_not_its_own_is_refused(screen, tmp_path):
    def refusal(data):
        with pytest.raises(UserError) as error, running_station(tmp_path, data=data):
            pass
        return str(error.value)

    assert "Another station" in refusal(tmp_path / "data")
    assert "no station's" in refusal(tmp_path / "model")
    assert "its own pictures" in refusal(tmp_path / "frames/data")
    (tmp_path / "newer").mkdir()
    (tmp_path / "newer/weftscan-station.json").write_text('{"format_version": 1}')
    with closing(sqlite3.connect(tmp_path / "newer/station.db")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "newer weftscan" in refusal(tmp_path / "newer")
