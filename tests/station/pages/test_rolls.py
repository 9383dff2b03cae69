import re
import zipfile

import pytest
from playwright.sync_api import expect
from station.running import roll_frames

pytestmark = pytest.mark.slow

MARKUP = "<script>alert(1)</script>"
SPOT, FAINT = (100, 300, 120, 320), (300, 1200, 330, 1220, 50)  # they score 0.9 and 0.4


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).last.tap()


def choose_folder(page, folder):
    with page.expect_file_chooser() as chooser:
        tap(page, "Choose folder")
    chooser.value.set_files(folder)


def test_rolls_are_searched_filtered_and_compared(screen, visit):
    screen.run_roll(roll_frames(10, SPOT), name="first", lot="L7")
    screen.run_roll(roll_frames(10, seed=1), name=MARKUP, lot="L8")
    page = visit(screen, "rolls")
    names = page.locator("tbody a")
    expect(names).to_have_text([MARKUP, "first"])
    page.get_by_label("Grade").select_option("Accepted")
    expect(names).to_have_text([MARKUP])
    page.get_by_label("Search").fill("l7")
    expect(page.get_by_text("No roll matches")).to_be_visible()
    page.get_by_label("Grade").select_option("Any grade")
    expect(names).to_have_text(["first"])
    names.tap()
    expect(page.get_by_role("region", name="Defects by class")).to_contain_text("Dark1")
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("l7")

    tap(page, "Trends")
    # One point on 2.56 m of cloth that is 0.512 m wide.
    expect(page.locator("tbody td")).to_have_text(["plain", "2", "2.6 m", "63.8", "50%", "Dark"])
    expect(page.locator(".chart circle")).to_have_text(re.compile("plain, .*: 63.8"))
    expect(page.locator(".chart rect")).to_have_text(re.compile("Dark, .*: 39.1"))


def test_a_roll_gives_its_report_cut_plan_and_files_which_open_again(screen, visit, tmp_path):
    screen.run_roll(roll_frames(16, SPOT), name="R-1")
    page = visit(screen, "roll/1")
    tap(page, "Edit details")
    page.get_by_label("Customer").fill(MARKUP)
    tap(page, "Save")
    expect(page.locator(".details")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Report").tap()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Back to the roll").tap()

    page.get_by_label("Shortest piece").fill("1")
    page.get_by_label("Longest piece").fill("1.5")
    tap(page, "Plan the cuts")
    expect(page.get_by_role("region", name="Cut plan")).to_contain_text("1.5 m of first quality")

    with page.expect_download() as download:
        page.get_by_role("link", name="All files").tap()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "results")
    [inspection] = (tmp_path / "results").rglob("inspection.json")
    page.get_by_role("link", name="All rolls").tap()
    tap(page, "Open results")
    choose_folder(page, tmp_path / "model")
    expect(page.locator(".problem")).to_contain_text("has no inspection.json")
    choose_folder(page, inspection.parent)
    expect(page.get_by_text("Opened from files")).to_be_visible()
    page.locator("main").get_by_role("link", name="Review").tap()
    expect(page.locator(".viewer img")).to_be_visible()
    tap(page, "Reject")
    expect(page.get_by_role("group", name="Grade")).to_contain_text("Accepted")
    assert [roll["grade"]["points"] for roll in screen.get("rolls")] == [0, 1]


def test_a_sensitivity_flags_what_its_preview_showed(screen, visit):
    frames = roll_frames(16, SPOT, FAINT)
    assert screen.run_roll(frames)["grade"]["defects"] == 1
    page = visit(screen, "styles")
    expect(page.get_by_role("region", name="What it has learnt")).to_contain_text("5 pictures")
    tap(page, "Preview")
    expect(page.locator(".gallery .tag")).to_have_text(["1 point", "Passes"])
    page.get_by_role("slider").fill("5")
    expect(page.locator(".gallery .tag")).to_have_text(["1 point", "1 point"])
    expect(page.locator(".summary")).to_contain_text("1 more than now")
    tap(page, "Apply")
    expect(page.locator("#toast")).to_contain_text("Saved")
    assert screen.run_roll(frames)["grade"]["defects"] == 2
    page.reload()
    expect(page.get_by_role("slider")).to_have_value("5")


def test_every_page_fits_a_phone_and_its_buttons_a_finger(screen, visit):
    long = "W" * 100
    screen.post("rolls", name=long, lot=long, order=long, customer=long, by=long)
    screen.feed(roll_frames(16, SPOT))
    screen.post("rolls/1/reviews", action="relabel", defect=1, label=long, by=long)
    page = visit(screen, phone=True)
    marks = {"live": ".live", "review/1/1": ".review", "rolls": "table", "roll/1": ".roll"}
    for address, mark in (marks | {"trends": ".charts", "styles": ".dial"}).items():
        page.evaluate("address => { location.hash = `#/${address}` }", address)
        expect(page.locator(mark)).to_be_visible()
        assert page.locator("main").evaluate("main => main.scrollWidth") == 390, address
        sides = page.locator("button:visible, a.button:visible").evaluate_all(
            "buttons => buttons.map((b) => Math.min(b.offsetWidth, b.offsetHeight))"
        )
        assert min(sides) >= 40, address
