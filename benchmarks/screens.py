"""How long the station's pages take in Chromium, with 1,000 rolls, and 10,000 defects on one.

python benchmarks/screens.py BUNDLE    # one trained on the sample
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright
from station import stocked

REPEATS = 5

# Does something, and gives the milliseconds until what it waits for has been painted.
TIMED = """async ([address, key, mark]) => {
  const started = performance.now();
  if (key) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  else location.hash = `#/${address}`;
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(mark) || document.querySelector("[aria-busy=true]"));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - started;
}"""


def report(name: str, page: Page, server: psutil.Process, steps: list, reset: list | None) -> None:
    """Print the median time, and the CPU time that the page's thread and the station took."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_ms() -> tuple[float, float]:
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        return 1000 * metrics["TaskDuration"], 1000 * sum(server.cpu_times()[:2])

    runs = []
    for _ in range(REPEATS):
        if reset:
            page.evaluate(TIMED, reset)
        before, wall, after = cpu_ms(), page.evaluate(TIMED, steps), cpu_ms()
        runs.append((wall, after[0] - before[0], after[1] - before[1]))
    wall, own, served = map(statistics.median, zip(*runs, strict=True))
    print(f"{name}: {wall:.0f} ms (CPU: {own:.0f} ms in the page, {served:.0f} in the station)")


def main(bundle: Path, scratch: Path) -> None:
    with stocked(bundle, scratch) as (running, large), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.add_init_script("localStorage['weftscan.operators'] = '[\"benchmark\"]'")
        page.goto(running.url)
        page.wait_for_selector(".live")
        away = ["styles", None, ".styles"]
        pages = {"live": ".live", "rolls": "table", "trends": ".chart svg"}
        pages |= {f"roll/{large}": ".roll", f"review/{large}": ".review"}
        for address, mark in pages.items():
            report(f"opening {address}", page, running.process, [address, None, mark], away)
        for name, key in {"the next defect": "ArrowRight", "confirming one": "c"}.items():
            report(name, page, running.process, [None, key, ".review"], None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
