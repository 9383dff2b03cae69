"""Rolls as they run: their start and end, what is stored of them, and what the screen is told."""

import io
import shutil
import socket

import numpy as np
import pytest
from helpers import cloth, write_image
from PIL import Image
from station.running import ROWS, WIDTH, roll_frames, running_station, until, write_model

from weftscan.jobs.roll import inspect_roll
from weftscan.loading.references import open_model
from weftscan.params import load_params
from weftscan.rolls.camera import Camera, side_by_side
from weftscan.rolls.defects import format_defects
from weftscan.station.live.health import Lamp
from weftscan.workspace.layout import Workspace

SPECK, ACROSS_A_SEAM, YARN = (100, 40, 112, 52), (300, 250, 330, 262), (400, 500, 404, 1100)


@pytest.fixture
def screen(tmp_path):
    with running_station(tmp_path) as started:
        yield started


def picture(screen, url):
    answer = screen.http.get(url)
    assert answer.status_code == 200, answer.text
    return np.array(Image.open(io.BytesIO(answer.content)).convert("L"))


def places(defects):
    return [(d["x_mm"], d["y_mm"], d["width_mm"], d["length_mm"]) for d in defects]


def test_the_first_frame_starts_a_roll_and_it_gets_what_roll_gives(screen, tmp_path):
    assert screen.get("rolls") == []
    frames = roll_frames(14, SPECK, ACROSS_A_SEAM, YARN)
    frames[11][:] = 0
    running = screen.feed(frames)
    assert (running["name"], running["running"], running["length_m"]) == ("Roll 1", True, 1.792)
    ended = screen.post("rolls/1/end", by="Ann")

    model = open_model(str(tmp_path / "model"), Workspace(tmp_path))
    grade, record = inspect_roll(
        screen.frames, tmp_path / "out", model, Camera(1), load_params().grade
    )
    assert ended["grade"] == grade.model_dump()
    assert screen.http.get("/api/rolls/1/defects.csv").content == format_defects(record.defects)
    assert ended["bundle_id"] == model.bundle_id
    defects = screen.get("rolls/1/defects")
    assert places(defects) == [
        (100, 40, 12, 12),
        (300, 250, 30, 12),
        (400, 500, 4, 600),
        (0, 11 * ROWS, WIDTH, ROWS),
    ]
    assert [(d["open"], d["review"]) for d in defects] == [(False, None)] * 4
    assert screen.post("rolls/1/end", 409)


def test_a_defect_is_on_the_screen_while_it_runs(screen):
    frames = roll_frames(12, YARN)
    with screen.events() as events:
        assert next(events)[0] == "status"
        screen.feed(frames[:6])
        [first] = next(news["defects"] for kind, news in events if kind == "defects")
        assert first["open"]
        screen.post("rolls/1/reviews", action="relabel", defect=first["id"], label="broken end")
        screen.feed(frames[6:])
        rows = (row for kind, news in events if kind == "defects" for row in news["defects"])
        closed = next(row for row in rows if not row["open"])
    assert (closed["id"], closed["label"], closed["length_mm"]) == (first["id"], "broken end", 600)


@pytest.mark.parametrize("direction", ["down", "left"])
def test_pictures_show_the_defect_where_they_say(tmp_path, direction):
    camera = Camera(0.5, direction=direction)
    frames = [camera.to_frame(rows) for rows in roll_frames(8, (300, 400, 340, 420))]
    with running_station(tmp_path, camera=camera) as screen:
        screen.drop(frames)
        until(lambda: (screen.get("status")["roll"] or {}).get("length_m") == 0.512)
        live = screen.http.get("/api/live.jpg")
        assert live.headers["X-Cloth-Mm"] == "0.0,368.0,256.0,144.0"
        screen.post("rolls/1/end")
        shown = screen.get("rolls/1/defects/1")["picture"]
        assert shown["rect"] == {"x_mm": 22, "y_mm": 72, "width_mm": 234, "length_mm": 266}
        rows, columns = np.nonzero(picture(screen, shown["url"]) < 60)
        assert (columns.min(), rows.min(), columns.max(), rows.max()) == (256, 256, 295, 275)
        halved = "/api/rolls/1/cloth.jpg?x_mm=100&y_mm=150&width_mm=100&length_mm=100&px=100"
        rows, columns = np.nonzero(picture(screen, halved) < 60)
        assert (columns.min(), rows.min(), columns.max(), rows.max()) == (50, 50, 69, 59)


def test_two_cameras_give_one_defect_and_one_cloth(tmp_path):
    frames = roll_frames(6, (490, 300, 500, 320), width=2 * WIDTH - 64)
    folders = [tmp_path / "frames", tmp_path / "right"]
    for folder, columns in zip(folders, (slice(WIDTH), slice(-WIDTH, None)), strict=True):
        folder.mkdir()
        for number, frame in enumerate(frames):
            Image.fromarray(frame[:, columns]).save(folder / f"{number}.png")
    rig = {"sources": list(map(str, folders)), "cameras": side_by_side(Camera(1), 2, (), (), 64)}
    with running_station(tmp_path, **rig) as screen:
        until(lambda: screen.get("status")["camera"]["frames"] == 12)
        assert screen.post("rolls/1/end")["view_mm"] == [0, 960]
        assert places(screen.get("rolls/1/defects")) == [(490, 300, 10, 20)]
        whole = picture(screen, "/api/rolls/1/cloth.jpg?x_mm=0&y_mm=0&width_mm=960&length_mm=768")
        assert np.abs(whole.astype(int) - np.vstack(frames)).mean() < 6


def test_blind_and_unknown_cloth_raise_alarms_until_they_end(screen):
    def alarms_after(frames):
        screen.feed(frames)
        return [(alarm["kind"], alarm["level"]) for alarm in screen.get("status")["alarms"]]

    assert alarms_after(roll_frames(2)) == []
    assert alarms_after([np.zeros((ROWS, WIDTH), np.uint8)]) == [("blind", "stop")]
    assert alarms_after([cloth(ROWS, WIDTH, pitch=8)]) == [("unknown_cloth", "stop")]
    assert alarms_after(roll_frames(2, seed=1)) == []
    assert screen.post("rolls/1/end")["grade"]["verdict"] == "incomplete"


def test_a_lost_frame_and_a_dead_plc_show_and_inspection_goes_on(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        plc = f"station.signals.modbus={{host: 127.0.0.1, port: {deaf.getsockname()[1]}}}"
        with running_station(tmp_path, plc) as screen:
            for number, frame in zip((1, 2, 3, 5, 6), roll_frames(5), strict=True):
                Image.fromarray(frame).save(screen.frames / f"{number}.png")
            until(lambda: screen.get("status")["camera"]["frames"] == 5)
            assert [own["kind"] for own in screen.get("status")["alarms"]] == ["source", "signal"]
            grade = screen.post("rolls/1/end")["grade"]
    assert (grade["length_m"], grade["uninspected_reasons"]) == (0.768, {"missing frames": 0.128})


def test_a_recording_is_one_roll_that_ends_with_it_and_is_read_once(tmp_path):
    first, *others = map(Image.fromarray, roll_frames(6, SPECK))
    first.save(recording := tmp_path / "roll.tif", save_all=True, append_images=others)
    for _ in range(2):
        with running_station(tmp_path, sources=[str(recording)]) as screen:
            until(lambda: screen.get("status")["cameras"][0]["state"] == "ended")
            until(lambda: not screen.get("status")["roll"])
            [roll] = screen.get("rolls")
            assert (roll["length_m"], roll["grade"]["points"]) == (0.768, 1)


@pytest.mark.parametrize(
    ("levels", "has_drifted"),
    [
        ([1.2] * 40, False),
        ([1.2] * 20 + [0.5] * 3 + [1.2] * 5, False),  # a few dark frames are no lamp
        (np.linspace(1.2, 0.9, 100), True),
        ([0.7] * 20, True),  # it had dimmed before this roll
    ],
)
def test_a_lamp_has_drifted(levels, has_drifted):
    lamp = Lamp()
    for level in levels:
        lamp.add(level, "plain")
    assert lamp.has_drifted == has_drifted


def test_frames_that_were_waiting_belong_to_the_roll_that_is_ended(screen):
    screen.post("rolls", name="first")
    screen.drop(roll_frames(40))
    second = screen.post("rolls", name="second", lot=7, style="plain")
    assert screen.get("rolls/1")["length_m"] == 5.12
    assert (second["lot"], second["length_m"], second["grade"]) == ("7", 0, None)
    assert "no style 'silk'" in screen.post("rolls", 400, style="silk")["error"]
    assert screen.post("rolls/2/end")["dropped"]
    assert [roll["name"] for roll in screen.get("rolls")] == ["first"]


def test_a_new_model_waits_for_the_next_roll_and_a_broken_one_is_never_used(screen, tmp_path):
    frames = roll_frames(12, (100, 100, 110, 110), (100, 900, 110, 910))
    old = screen.feed(frames[:4])["bundle_id"]
    task = screen.station.models.newest.detector.bundle.task.model_copy(update={"classes": ["oil"]})
    write_model(tmp_path / "model", task=task)
    screen.station.look_for_model()
    assert screen.get("status")["model"]["next"]
    assert screen.feed(frames[4:])["bundle_id"] == old

    (tmp_path / "model/bundle.json").write_text('{"format_version": 2, "meth')
    assert screen.run_roll(frames[:4])["bundle_id"] != old
    assert [d["label"] for d in screen.get("rolls/1/defects")] == ["dark", "dark"]
    assert [d["label"] for d in screen.get("rolls/2/defects")] == ["oil"]
    [alarm] = screen.get("status")["alarms"]
    assert "bundle.json is damaged" in alarm["text"]
    shutil.rmtree(tmp_path / "model")
    assert screen.run_roll(frames[:4])["grade"]["defects"] == 1


def test_a_styles_sensitivity_holds_from_the_next_roll_as_its_preview_says(screen):
    frames = roll_frames(5, (100, 100, 110, 110, 10), (300, 300, 310, 310, 50))  # 0.8 and 0.4
    assert screen.run_roll(frames)["grade"]["defects"] == 1
    preview = screen.get("styles/preview?name=plain")
    assert places(preview["candidates"]) == [(100, 100, 10, 10), (300, 300, 10, 10)]
    assert picture(screen, preview["candidates"][1]["url"])[80, 80] < 60
    assert screen.ask("PUT", "styles/threshold", name="plain", threshold=0.3)["threshold"] == 0.3
    assert screen.run_roll([np.zeros_like(frames[0]), *frames])["grade"]["defects"] == 2
    [style] = screen.get("styles")
    assert (style["rolls"], style["classes"], style["automatic"]) == (2, {"dark": 3}, 0.5)
    screen.ask("PUT", "styles/threshold", name="plain", threshold=None)
    assert screen.run_roll(frames)["grade"]["defects"] == 1


def test_a_preview_logs_no_gaps(screen, capsys):
    frames = roll_frames(4)
    frames[-1][:] = 0
    screen.run_roll(frames)
    assert "uninspected from 0.38 m" in capsys.readouterr().err
    screen.get("styles/preview?name=plain")
    assert capsys.readouterr().err == ""


def test_a_style_shows_its_lesson_until_its_cloth_has_run(screen, tmp_path):
    assert screen.get("styles")[0]["picture"] is None
    write_image(tmp_path / "data/learned-styles/plain/0001.png", cloth(256, 512))
    assert picture(screen, screen.get("styles")[0]["picture"]).shape == (256, 320)
    screen.get("styles/lesson.jpg?name=../../frames", 404)
    screen.feed(roll_frames(4))
    assert picture(screen, screen.get("styles")[0]["picture"]).shape == (320, 320)


def test_a_stop_outlasts_a_restart_until_it_is_released(tmp_path):
    rule = "station.signals.stop.longer_than_m=0.3"
    with running_station(tmp_path, rule) as screen:
        screen.feed(roll_frames(10, YARN))
        until(lambda: screen.get("status")["stop"])
    with running_station(tmp_path, rule) as screen:
        assert screen.get("status")["stop"]
        assert screen.post("stop/reset", by="Ann")["stop"] is None
        assert screen.get("rolls/1/reviews")[0]["by"] == "Ann"
        assert "weftscan" in screen.http.get("/metrics").text
