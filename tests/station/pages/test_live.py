import re

import numpy as np
import pytest
from helpers import cloth
from playwright.sync_api import expect
from station.running import ROWS, WIDTH, roll_frames

MARKUP = "<img src=x onerror=alert(1)> 布"


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).last.tap()


def test_an_operator_runs_a_roll_from_start_to_end(screen, visit):
    page = visit(screen, operator=None)
    tap(page, "Start roll")
    typed = {"Name": "R-0099", "Lot": MARKUP, "Order": "4471", "Operator": "Amina"}
    for label, text in typed.items():
        page.get_by_role("textbox", name=label).fill(text)
    page.get_by_label("Style").select_option("plain")
    tap(page, "Start roll")
    expect(page.locator("main h1")).to_have_text("R-0099")
    expect(page.locator(".details")).to_contain_text(MARKUP)

    screen.feed(roll_frames(16, (100, 300, 120, 400), (300, 1200, 320, 1220)))
    expect(page.get_by_role("group", name="Length")).to_contain_text("2.0m")
    expect(page.get_by_role("group", name="Width")).to_contain_text("512mm")
    expect(page.get_by_role("group", name="Points")).to_contain_text("Points32 defects")
    expect(page.get_by_role("group", name="Grade")).to_contain_text("Failing")
    newest_first = [re.compile("1 point1.20 m · 20 . 20 mm"), re.compile("2 points0.30 m")]
    expect(page.get_by_role("region", name="Latest defects").locator("li")).to_have_text(
        newest_first
    )
    grey = "c => c.getContext('2d').getImageData(c.width / 2, c.height - 9, 1, 1).data[0]"
    assert 120 < page.get_by_role("img", name="The cloth going by").evaluate(grey) < 220

    tap(page, "End roll")
    tap(page, "End roll")
    expect(page.get_by_role("group", name="Grade")).to_contain_text("Rejected")
    [roll] = screen.get("rolls")
    stored = [roll[key] for key in ("name", "lot", "order", "operator", "style", "running")]
    assert stored == [*typed.values(), "plain", False]

    tap(page, "Start roll")
    expect(page.get_by_role("textbox", name="Name")).to_have_value("R-0100")
    expect(page.get_by_role("textbox", name="Order")).to_have_value("4471")


@pytest.mark.slow
def test_a_blind_camera_shows_on_every_page_and_its_stop_is_released(start_station, visit):
    screen = start_station("station.signals.stop.blind_m=0.1")
    frames = roll_frames(12)
    screen.feed(frames[:4])
    page = visit(screen)
    expect(page.get_by_role("list", name="Health")).to_be_visible()
    expect(page.locator("#alarms")).to_have_text("")

    screen.feed([frame // 40 for frame in frames[4:8]])
    expect(page.locator(".cloth")).to_contain_text("Camera is blind")
    page.get_by_role("link", name="Rolls").tap()
    expect(page.locator("#alarms")).to_contain_text(re.compile("Camera is blind.*dark"))
    expect(page).to_have_title(re.compile("⚠"))

    screen.feed(frames[8:])
    expect(page.locator("#alarms h2")).to_have_text(["Stop signal is on"])
    tap(page, "Release stop")
    expect(page.locator("#alarms")).to_have_text("")
    assert screen.get("status")["stop"] is None


@pytest.mark.slow
def test_learning_is_started_from_the_alarm_of_unknown_cloth_and_cancelled(
    screen, visit, monkeypatch
):
    frames = np.split(cloth(16 * ROWS, WIDTH, pitch=8), 16)
    screen.feed(frames[:4])
    page = visit(screen)
    expect(page.locator(".cloth")).to_contain_text("Unknown cloth")
    page.get_by_role("link", name="Learn it").tap()
    page.get_by_role("textbox", name="Name").fill("coarse <b>")
    tap(page, "1 m")
    tap(page, "Start learning")
    expect(page.locator(".problem")).to_contain_text("learn")

    # The stand-in model can't be taught, but cloth can be collected for it.
    monkeypatch.setattr("weftscan.station.styles.learning.require_teachable", lambda _: None)
    tap(page, "Start learning")
    expect(page.locator("#alarms")).to_contain_text("Learning coarse <b>")
    screen.feed(frames[4:8])
    expect(page.locator("#alarms")).to_contain_text("0.5 of 1 m")
    tap(page, "Cancel")
    expect(page.locator("#alarms")).not_to_contain_text("Learning")
    assert screen.get("status")["learning"] is None


@pytest.mark.slow
def test_a_station_that_falls_silent_raises_an_alarm_until_it_is_back(screen, visit, monkeypatch):
    frames = roll_frames(16, (100, 1200, 120, 1220))
    screen.feed(frames[:4])
    page = visit(screen)
    expect(page.get_by_role("group", name="Length")).to_contain_text("0.5m")

    # The stream stays open and says nothing, as it does when a cable is pulled.
    with monkeypatch.context() as silence:
        for module in ("web.live", "broadcast"):
            silence.setattr(f"weftscan.station.{module}.as_event", lambda *_: b":\n\n")
        expect(page.locator("#alarms")).to_contain_text("No connection to the station")
        expect(page.locator(".cloth")).to_contain_text("No connection")
        screen.feed(frames[4:])
        screen.post("rolls/1/end")
    expect(page.locator("#alarms")).to_have_text("")
    expect(page.get_by_role("region", name="Latest defects")).to_contain_text("1.20 m")
    expect(page.locator("main header").first).to_contain_text("Ended")


@pytest.mark.slow
def test_a_password_is_asked_for_and_signing_out_locks_the_screen_again(start_station, visit):
    page = visit(start_station(password="correct horse battery"))
    page.get_by_label("Password").fill("wrong horse")
    page.keyboard.press("Enter")
    expect(page.locator(".problem")).to_contain_text("password")
    page.get_by_label("Password").fill("correct horse battery")
    tap(page, "Sign in")
    expect(page.locator("main h1")).to_have_text("No roll yet")
    tap(page, "Change operator")
    tap(page, "Sign out")
    expect(page.get_by_label("Password")).to_be_visible()
