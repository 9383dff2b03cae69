"""Reviews, and all that follows from them: the grade, the files, the corrections and the trends."""

import io
import json
import random
import zipfile

import numpy as np
import pytest
from PIL import Image
from station.running import roll_frames, running_station, until

from weftscan.jobs.grade import grade_file
from weftscan.params import load_params

# In four different metres: 1 point, 2 points, two halves of 1 point each, and a doubtful one.
PATCHES = (
    (100, 300, 112, 312),
    (100, 1300, 200, 1310),
    (50, 2300, 110, 2310),
    (240, 2300, 300, 2310),
    (400, 3300, 410, 3310, 30),
)
NAME = '=cmd|"<script>x</script>"; DROP TABLE rolls;-- ../破洞'


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    with running_station(tmp_path_factory.mktemp("station"), threshold=0.7) as started:
        yield started


@pytest.fixture
def roll(screen):
    """A roll of 4.096 m with those defects, and a dark frame at its end."""
    frames = roll_frames(32, *PATCHES)
    frames[-1][:] = 0
    number = screen.run_roll(frames, name=NAME, lot="L-7", by="Ann")["id"]

    class Roll:
        path = f"rolls/{number}"
        ids = tuple(defect["id"] for defect in screen.get(f"{path}/defects"))

        def review(self, action, status=200, **fields):
            return screen.post(f"{self.path}/reviews", status, action=action, **fields)

        def file(self, name):
            return screen.http.get(f"/api/{self.path}/{name}")

    return Roll()


def box(x, y, width, length):
    return {"x_mm": x, "y_mm": y, "width_mm": width, "length_mm": length}


def test_the_grade_follows_each_review_and_each_undo(screen, roll):
    speck, bar, left, right, doubtful, gap = roll.ids
    at_first = screen.get(f"{roll.path}/defects")
    steps = [
        (("confirm", {"defect": doubtful}), 6),
        (("reject", {"defect": bar}), 4),
        (("relabel", {"defect": speck, "label": " Hole "}), 5),
        (("resize", {"defect": speck, **box(100, 300, 30, 12)}), 7),
        (("join", {"defects": [right, left]}), 9),
        (("add", {"label": "HOLE", **box(10, 1500, 5, 5)}), 11),
        (("inspected", {"defect": gap}), 11),
    ]
    for (action, fields), points in steps:
        assert roll.review(action, by="Bo", **fields)["roll"]["grade"]["points"] == points, action
    assert screen.get(roll.path)["grade"]["uninspected_m"] == 0
    assert [(d["label"], d["review"]) for d in screen.get(f"{roll.path}/defects")] == [
        ("Hole", "confirmed"),
        ("dark", "rejected"),
        ("Hole", "confirmed"),
        ("dark", "confirmed"),
        ("dark", "confirmed"),
        ("inspected", "confirmed"),
    ]
    for points in [11, 9, 7, 5, 4, 6, 5]:
        assert screen.post(f"{roll.path}/undo", by="Cy")["roll"]["grade"]["points"] == points
    assert screen.get(f"{roll.path}/defects") == at_first
    screen.post(f"{roll.path}/undo", 404)
    history = screen.get(f"{roll.path}/defects/{speck}")["history"]
    assert [(own["text"], own["by"], own["undone"]["by"]) for own in history] == [
        ("Resized Hole at 0.30 m from 12 \u00d7 12 mm to 30 \u00d7 12 mm", "Bo", "Cy"),
        ("Relabelled dark at 0.30 m as Hole", "Bo", "Cy"),
    ]


def test_a_review_that_makes_no_sense_changes_nothing(screen, roll):
    speck, *_, gap = roll.ids
    first = roll.review("confirm", defect=speck)["review"]["id"]
    roll.review("reject", defect=speck)
    before = screen.get(f"{roll.path}/defects")
    assert "later change" in screen.post(f"{roll.path}/undo", 409, review=first)["error"]
    roll.review("reject", 400, defect=gap)  # which would pass unseen cloth as good
    roll.review("inspected", 400, defect=speck)
    roll.review("confirm", 404, defect=99)
    roll.review("join", 400, defects=[speck, speck])
    roll.review("join", 400, defects=[speck, gap])
    for label in ("", " ", "Inspected", "uninspected", "doubtful: hole", "Total", "x" * 101):
        roll.review("relabel", 400, defect=speck, label=label)
    for place in (box(0, 9000, 5, 5), box(0, 0, 0, 5), box("nan", 0, 5, 5), box(0, 0, 1e300, 5)):
        roll.review("add", 400, label="hole", **place)
    assert screen.get(f"{roll.path}/defects") == before


def stop_after(screen, frames, *lengths):
    """Feed frames, and wait until the open defects have these lengths. Gives their ids."""

    def running():
        rows = [row for row in screen.get("rolls/1/defects") if row["open"]]
        return [row["length_mm"] for row in rows] == list(lengths) and [row["id"] for row in rows]

    screen.feed(frames)
    return until(running)


def standing(screen):
    return [(row["review"], row["length_mm"]) for row in screen.get("rolls/1/defects")]


@pytest.mark.parametrize(("end", "review", "points"), [(520, "rejected", 0), (700, None, 4)])
def test_a_rejection_on_stopped_cloth_holds_unless_the_defect_runs_on(
    tmp_path, end, review, points
):
    frames = roll_frames(8, (400, 400, 404, end))
    with running_station(tmp_path) as screen:
        [yarn] = stop_after(screen, frames[:4], 112)
        rejected = screen.post("rolls/1/reviews", action="reject", defect=yarn, by="Ann")
        assert rejected["roll"]["grade"]["points"] == 0
        screen.feed(frames[4:])
        assert screen.post("rolls/1/end")["grade"]["points"] == points
        assert standing(screen) == [(review, end - 400)]
        [act] = screen.get(f"rolls/1/defects/{yarn}")["history"]
        assert (act["undone"] or {}).get("by") == (None if review else "the station")
        assert screen.get("corrections")["rejected"] == bool(review)


@pytest.mark.parametrize(
    ("end", "listed"), [(512, [("rejected", 212)]), (900, [(None, 20), ("confirmed", 500)])]
)
def test_a_resize_and_a_join_never_hide_what_a_defect_grows_by(tmp_path, end, listed):
    frames = roll_frames(10, (100, 300, 120, 320), (400, 400, 404, end))
    with running_station(tmp_path) as screen:
        screen.feed(frames[:4])
        until(lambda: standing(screen) == [(None, 20), (None, 112)])
        speck, yarn = (row["id"] for row in screen.get("rolls/1/defects"))
        for fields in (
            {"action": "confirm", "defect": yarn},
            {"action": "resize", "defect": yarn, **box(400, 450, 4, 62)},
            {"action": "join", "defects": [speck, yarn]},
            {"action": "reject", "defect": speck},
        ):
            screen.post("rolls/1/reviews", **fields)
        screen.feed(frames[4:])
        screen.post("rolls/1/end")
        assert standing(screen) == listed


def test_an_undo_brings_back_no_rejection_that_was_outgrown(tmp_path):
    frames = roll_frames(8, (400, 400, 404, 700))
    with running_station(tmp_path) as screen:
        [yarn] = stop_after(screen, frames[:4], 112)
        for action in ("reject", "confirm"):
            screen.post("rolls/1/reviews", action=action, defect=yarn)
        screen.feed(frames[4:])
        screen.post("rolls/1/end")
        assert standing(screen) == [("confirmed", 300)]
        assert screen.post("rolls/1/undo")["roll"]["grade"]["points"] == 4
        assert standing(screen) == [(None, 300)]


def test_its_files_grade_the_same_elsewhere_and_can_be_opened_again(screen, roll, tmp_path):
    rng = random.Random(0)
    for number in roll.ids[:-1]:
        action, fields = rng.choice([("reject", {}), ("relabel", {"label": NAME}), ("confirm", {})])
        roll.review(action, defect=number, **fields)
    roll.review("add", label="hole", **box(10, 1500, 5, 5))
    reviewed = roll.review("inspected", defect=roll.ids[-1])["roll"]

    zipfile.ZipFile(io.BytesIO(roll.file("files.zip").content)).extractall(tmp_path)
    graded = grade_file(tmp_path / "defects.csv", 4096, 512, load_params().grade, None)
    assert graded.grade.model_dump() == reviewed["grade"] == roll.file("grade.json").json()
    assert "\n\"'=cmd" in roll.file("defects.csv").text
    report = roll.file("report.html").text
    assert "<script>" not in report
    assert "&lt;script&gt;" in report
    assert report.count("data:image/jpeg") >= reviewed["grade"]["defects"]

    names = {"inspection": "json", "defects": "csv", "grade": "json", "order": "json"}
    files = {name: (tmp_path / f"{name}.{kind}").read_text() for name, kind in names.items()}
    opened = screen.post("imports", **files)
    assert (opened["grade"], opened["name"], opened["lot"]) == (reviewed["grade"], NAME, "L-7")
    assert screen.post("imports", **files)["id"] == opened["id"]
    shown = screen.get(f"rolls/{opened['id']}/defects/1")["picture"]
    assert Image.open(io.BytesIO(screen.http.get(shown["url"]).content)).size == (144, 144)
    assert screen.post(f"rolls/{opened['id']}/undo")["roll"]["grade"]["points"] == 5

    wider = json.dumps(json.loads(files["grade"]) | {"width_mm": 1000})
    unseen = screen.post("imports", **files | {"grade": wider})["grade"]["uninspected_reasons"]
    assert unseen == {"beside the camera's view": 4.096}

    for damaged in ("", "[]", files["grade"], files["inspection"].replace("4096.0", "-1")):
        assert "/tmp" not in screen.post("imports", 400, inspection=damaged)["error"]


def test_a_report_is_made_again_only_after_a_change(screen, roll):
    def is_new():
        before = screen.station.archive.last_report
        assert roll.file("report.html").content == screen.station.archive.last_report[1]
        return screen.station.archive.last_report is not before

    assert [is_new(), is_new()] == [True, False]
    at_first = roll.file("report.html").text
    roll.review("reject", defect=roll.ids[0])
    assert roll.file("report.html").text != at_first
    screen.post(f"{roll.path}/undo")
    assert roll.file("report.html").text == at_first
    screen.ask("PATCH", roll.path, customer="Brontë")
    assert "Brontë" in roll.file("report.html").text
    assert "Cut plan" in roll.file("report.html?shortest_m=1").text


def test_corrections_hold_what_was_reviewed_and_nothing_else(tmp_path):
    frames = roll_frames(24, *PATCHES[:4])

    def corrections():
        download = zipfile.ZipFile(io.BytesIO(screen.http.get("/api/corrections.zip").content))
        [name] = (name for name in download.namelist() if name.endswith("reviews.json"))
        for own in json.loads(download.read(name))["pictures"]:
            file = download.read(name.replace("reviews.json", own["file"]))
            yield own, np.array(Image.open(io.BytesIO(file)))

    with running_station(tmp_path) as screen:
        screen.run_roll(frames)
        speck, _, left, _ = (defect["id"] for defect in screen.get("rolls/1/defects"))
        screen.post("rolls/1/reviews", action="relabel", defect=speck, label="knot")
        screen.post("rolls/1/reviews", action="reject", defect=left)
        (first, pixels), (second, _) = corrections()
        assert first["confirmed"] == [{"label": "knot", "box": [100, 256, 112, 268]}]
        assert 268 < 44 + len(pixels) <= 568  # as much as had come when the defect closed
        assert np.array_equal(pixels, np.vstack(frames)[44 : 44 + len(pixels), :368])
        assert (second["rejected"], second["unreviewed"]) == (
            [[50, 256, 110, 266]],
            [[240, 256, 300, 266]],
        )
        screen.post("rolls/1/undo")
        screen.post("rolls/1/reviews", action="add", label="slub", **box(300, 1800, 20, 20))
        assert [own["confirmed"][0]["label"] for own, _ in corrections()] == ["knot", "slub"]
        assert screen.get("corrections") == {"pictures": 2, "confirmed": 2, "rejected": 0}


def test_rolls_are_found_and_added_up(tmp_path):
    with running_station(tmp_path) as screen:
        screen.run_roll(roll_frames(4, PATCHES[0]), name="Köper 100%", order="A-1")
        screen.run_roll(roll_frames(20), customer="Brontë")
        screen.ask("PATCH", "rolls/2", name="", lot="L_9", by="Ann")

        def found(query):
            return [roll["id"] for roll in screen.get(f"rolls?{query}")]

        assert found("") == found("q=PLAIN&style=&since=2020-01-01") == [2, 1]
        assert found("q=KÖPER+a-1") == found("q=%25") == found("verdict=rejected") == [1]
        assert found("q=_") == found("q=roll+brontë") == found("limit=1") == [2]
        assert found("q='") == found("until=2020-01-01") == found("style=silk") == []
        [month] = screen.get("trends?by=month")
        assert (month["rolls"], month["accepted"], month["classes"]) == (2, 1, {"dark": 1})
        assert month["points_per_100_m2"] == round(100 / (3.072 * 0.512), 2)
        assert screen.get("rolls/2/cuts?shortest_m=1&longest_m=1")["first_quality_m"] == 2
