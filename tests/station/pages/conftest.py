"""Chromium on the pages of a real station. A script's error or a request elsewhere fails a test."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from station.running import running_station

DESK = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True}
PATIENCE_MS = 20_000


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def start_station(tmp_path):
    with ExitStack() as stack:
        yield lambda *changes, **options: stack.enter_context(
            running_station(tmp_path, *changes, **options)
        )


@pytest.fixture
def screen(start_station):
    return start_station()


@pytest.fixture
def visit(browser, start_station):
    """Opens a page on a touch screen of its own, where `operator` has given their name."""
    faults, contexts = [], []

    def note_request(request, screen):
        if not request.url.startswith(screen.url.rstrip("/")):
            faults.append(f"it asked for {request.url}")

    def visit(screen, address="", operator="Amina", phone=False):
        context = browser.new_context(**(PHONE if phone else DESK), has_touch=True)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        if operator:
            context.add_init_script(f"localStorage['weftscan.operators'] ??= '[\"{operator}\"]'")
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: note_request(request, screen))
        page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
        page.goto(f"{screen.url.rstrip('/')}/#/{address}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
