"""`make station`, and learning a style at the machine, with a real network."""

import sys

import pytest
from helpers import BIN, CHECKOUT, cloth
from station.running import roll_frames, station_process, until

from weftscan.data.synthetic.roll import SyntheticRoll

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The folder of the example after it has run, and the first defect that it showed."""
    root = tmp_path_factory.mktemp("example")
    with station_process(root, sys.executable, CHECKOUT / "examples/station.py") as (screen, _):
        until(lambda: screen.get("rolls"), 120)
        first = until(lambda: [d for d in screen.get("rolls/1/defects") if not d["open"]], 120)[0]
    return root / ".weftscan/station", first


def test_the_example_finds_the_first_generated_defect(example):
    left, top, right, bottom = SyntheticRoll(160, 1024, 256, 0, 16).flaws[0].box
    found = [example[1][key] for key in ("x_mm", "y_mm", "width_mm", "length_mm")]
    assert found == pytest.approx([left, top, right - left, bottom - top], abs=8)


def test_unknown_cloth_is_inspected_from_the_roll_after_it_was_learnt(example, tmp_path):
    (tmp_path / "frames").mkdir()
    command = (BIN / "weftscan", "station", "frames", "--mm-per-px=1", "--model")
    with station_process(tmp_path, *command, example[0] / "model") as (screen, _):

        def learn(name, frames):
            screen.post("styles", name=name, metres=sum(map(len, frames)) / 1000)
            screen.feed(frames)
            until(lambda: screen.get("status")["learning"]["state"] in ("done", "failed"), 300)
            return screen.get("status")["learning"]

        screen.post("styles", 400, name="../up")
        assert "at least 5" in learn("too short", [cloth(256, 512)])["text"]
        assert learn("-Köper", roll_frames(32, seed=1))["state"] == "done"
        assert screen.post("rolls/1/end")["grade"]["inspected_m2"] == 0
        roll = screen.run_roll(roll_frames(12, (200, 700, 220, 720, 100), seed=2))
        assert (roll["style"], roll["grade"]["uninspected_m"]) == ("-Köper", 0)
        defect = max(screen.get(f"rolls/{roll['id']}/defects"), key=lambda own: own["score"])
        assert (defect["x_mm"], defect["y_mm"]) == pytest.approx((200, 700), abs=16)
    assert len(list(tmp_path.glob("station-data/learned-styles/-Köper/*.png"))) >= 12
