"""Every action is done twice, by tap and by key, and checked in what the station has stored."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from station.running import roll_frames

pytestmark = pytest.mark.slow

FIRST, SECOND = (100, 300, 120, 320), (200, 340, 220, 360)
DOUBTFUL = (300, 1200, 330, 1220, 30)  # it scores 0.6
KEYS = {
    "Confirm": "c", "Reject": "x", "Relabel": "l", "Resize": "r", "Join": "j", "Add": "a",
    "Undo": "u", "History": "h", "Next defect": "ArrowRight", "Previous": "ArrowLeft",
    "Save": "Enter", "Next": "Enter", "Cancel": "Escape", "Dark": "1", "Type a name": "n",
    "Use this name": "Enter", "I inspected it": "i", "Yes, I inspected it": "Enter",
}  # fmt: skip


class Reviewer:
    """Someone at the review page, who only taps or only types."""

    def __init__(self, page, screen, taps):
        self.page, self.screen, self.taps = page, screen, taps
        self.panel = page.get_by_role("region", name="Defect")

    def press(self, name, key=None):
        expect(self.page.locator(".review")).to_have_attribute("aria-busy", "false")
        button = self.page.get_by_role("button", name=name, exact=name in KEYS).last
        expect(button).to_be_enabled()
        button.tap() if self.taps else self.page.keyboard.press(key or KEYS[name])

    def sees(self, text):
        expect(self.panel).to_contain_text(text)

    def is_told(self, text):
        expect(self.page.locator("#toast")).to_contain_text(text)

    def stored(self, *keys):
        return [tuple(row[key] for key in keys) for row in self.screen.get("rolls/1/defects")]


@pytest.fixture
def screen(start_station):
    screen = start_station(threshold=0.7)
    screen.run_roll(roll_frames(16, FIRST, SECOND, DOUBTFUL))
    return screen


@pytest.fixture(params=["tap", "key"])
def reviewer(request, screen, visit):
    return Reviewer(visit(screen, "review"), screen, taps=request.param == "tap")


def test_doubtful_defects_come_first_and_the_grade_follows_each_verdict(reviewer):
    page = reviewer.page
    grade = page.get_by_role("group", name="Grade")
    reviewer.sees("DoubtfulAlong1.20 m")
    expect(grade).to_contain_text("2 points")
    reviewer.press("Confirm")
    reviewer.sees("0.30 m")
    expect(grade).to_contain_text("3 points")
    reviewer.press("Reject")
    reviewer.sees("0.34 m")
    expect(grade).to_contain_text("2 points")

    reviewer.press("Undo")
    reviewer.sees("0.30 m")
    expect(grade).to_contain_text("3 points")
    reviewer.press("Relabel")
    reviewer.press("Type a name")
    page.keyboard.type("<i>hole</i> x")
    reviewer.press("Use this name")
    reviewer.sees("0.34 m")
    reviewer.press("Previous")
    reviewer.sees("<i>hole</i> x2 pointsConfirmed")
    reviewer.press("Next defect")
    reviewer.sees("0.34 m")
    reviewer.press("Reject")
    expect(page.get_by_text("Everything is reviewed")).to_be_visible()
    assert reviewer.stored("label", "review") == [
        ("<i>hole</i> x", "confirmed"),
        ("dark", "rejected"),
        ("dark", "confirmed"),
    ]
    reviewer.press("History")
    expect(page.get_by_role("dialog").locator("li").first).to_contain_text("0.34 mAmina")
    expect(page.get_by_role("dialog").locator("s")).to_contain_text("Rejected dark at 0.30 m")


def test_defects_are_resized_joined_and_added(reviewer):
    page, place = reviewer.page, ("x_mm", "y_mm", "width_mm", "length_mm")
    reviewer.press("Resize")
    box = page.locator(".box.editing").bounding_box()
    px_per_mm = box["width"] / 30
    if reviewer.taps:
        corner = page.locator(".box.editing .se")
        corner.hover()
        at = corner.bounding_box()
        page.mouse.down()
        page.mouse.move(at["x"] + at["width"] / 2 + 60, at["y"] + at["height"] / 2, steps=3)
        page.mouse.up()
    else:
        for _ in range(10):
            page.keyboard.press("Shift+ArrowRight")
    reviewer.press("Save")
    reviewer.is_told("Resized")
    resized = (300, 1200, 30 + 60 / px_per_mm, 20)
    assert reviewer.stored(*place)[2] == pytest.approx(resized, abs=1)

    reviewer.press("Next defect")
    reviewer.sees("0.30 m")
    reviewer.press("Join")
    reviewer.press("82 mm away", key="1")
    reviewer.press("Join", key="Enter")
    reviewer.is_told("Joined 2")
    assert reviewer.stored(*place)[:-1] == [(100, 300, 120, 60)]

    reviewer.press("Add")
    for name, mm in {"Width": 10, "Length": 80, "Across": 40, "Along": 500}.items():
        page.get_by_label(f"{name}, mm").fill(str(mm))
    reviewer.press("Next")
    reviewer.press("Dark")
    reviewer.sees("2 pointsAdded")
    assert reviewer.stored(*place, "added")[1] == (40, 500, 10, 80, True)


def test_a_gap_is_cleared_only_by_saying_that_it_was_inspected(reviewer):
    frames = roll_frames(8, seed=1)
    reviewer.screen.run_roll([*frames[:3], frames[3] // 40, *frames[4:]])
    reviewer.page.evaluate("location.hash = '#/review/2'")
    reviewer.sees("Not inspectedToo dark")
    grade = reviewer.page.get_by_role("group", name="Grade")
    reviewer.page.keyboard.press("c")
    reviewer.press("I inspected it")
    expect(grade).to_contain_text("Incomplete")
    reviewer.press("Yes, I inspected it")
    expect(grade).to_contain_text("Accepted")


def test_the_last_defect_on_stopped_cloth_can_be_rejected(screen, visit):
    screen.feed(roll_frames(4, (400, 400, 404, 512), seed=1))
    reviewer = Reviewer(visit(screen, "review/2"), screen, taps=True)
    reviewer.sees("Ongoing")
    reviewer.press("Reject")
    reviewer.is_told("Rejected dark at 0.40 m")


def test_the_box_lies_on_the_defect_at_every_zoom_on_a_phone(screen, visit):
    page = visit(screen, "review/1/1", phone=True)
    for step in ("Fit the defect", "Zoom in", "Zoom out", "Zoom out"):
        page.get_by_role("button", name=step).tap()
        area = page.locator(".box.current").bounding_box()
        around = {"x": area["x"] - 2, "y": area["y"] - 2}
        around |= {"width": area["width"] + 4, "height": area["height"] + 4}
        grey = np.array(Image.open(io.BytesIO(page.screenshot(clip=around))).convert("L"))
        assert area["width"] >= 10
        assert grey[4:-4, 4:-4].max() < 60
        assert min(side.mean() for side in (grey[0], grey[-1], grey[:, 0], grey[:, -1])) > 90


def test_a_review_needs_a_name_and_shows_on_other_screens(screen, visit):
    other, page = visit(screen, "review"), visit(screen, "review", operator=None)
    expect(other.get_by_text("3 of 3 left to review")).to_be_visible()
    page.get_by_role("button", name="Confirm").tap()
    page.get_by_label("Your name").fill("Chen")
    page.keyboard.press("Enter")
    expect(other.get_by_text("2 of 3 left to review")).to_be_visible()
    assert screen.get("rolls/1/reviews")[0]["by"] == "Chen"
    other.keyboard.press("u")
    expect(other.locator("#toast")).to_contain_text("nothing to undo")


def test_a_held_key_and_a_failed_request_judge_nothing_unseen(screen, visit):
    reviewer = Reviewer(page := visit(screen, "review"), screen, taps=False)
    reviewer.sees("1.20 m")
    page.route("**/reviews", lambda route: route.abort(), times=1)
    reviewer.press("Reject")
    reviewer.is_told("did not answer")
    reviewer.sees("1.20 m")

    page.keyboard.down("x")
    reviewer.sees("0.30 m")
    page.keyboard.down("x")
    reviewer.press("Confirm")
    reviewer.sees("0.34 m")
    assert reviewer.stored("review") == [("confirmed",), (None,), ("rejected",)]


def test_enter_saves_a_box_after_other_buttons_were_clicked(screen, visit):
    reviewer = Reviewer(page := visit(screen), screen, taps=False)
    page.get_by_role("link", name="Review").click()
    reviewer.press("Resize")
    reviewer.press("Save")
    reviewer.is_told("Resized")
    reviewer.press("Add")
    page.get_by_role("button", name="Zoom in").click()
    reviewer.press("Next")
    expect(page.get_by_role("dialog", name="What is it?")).to_be_visible()
