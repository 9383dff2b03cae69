"""The station: its throughput beside `roll`'s, its memory, its pages' times, and its results.

python benchmarks/station.py BUNDLE [throughput] [memory] [pages]    # one trained on the sample
python benchmarks/station.py BUNDLE --same FRAMES [OPTION...]        # any roll, such as real strips
"""

import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2 as httpx
import psutil
from measuring import WEFTSCAN, median_seconds

from weftscan.data.synthetic.roll import SyntheticRoll
from weftscan.imaging import images

FRAMES, WIDTH, ROWS = 300, 4096, 256  # for the throughput
LONG_M, LONG_MM_PER_PX = 10000, 5  # coarse pixels, so that it takes only minutes
ROLLS, DEFECTS = 1000, 10_000


class Running:
    """`weftscan station` in a process of its own."""

    def __init__(self, process: subprocess.Popen, url: str) -> None:
        self.process, self.url = psutil.Process(process.pid), url
        self.http = httpx.Client(base_url=f"{url}/api", timeout=60, trust_env=False)

    def get(self, path: str):  # noqa: ANN201
        return self.http.get(path).raise_for_status().json()

    def post(self, path: str, **body: object) -> dict:
        return self.http.post(path, json=body).raise_for_status().json()

    def wait_for(self, frames: int) -> None:
        while self.get("status")["camera"]["frames"] < frames:
            time.sleep(0.2)

    def open_screen(self) -> None:
        """Ask for all that the live page does: the events, the cloth and each defect's picture."""

        def watch() -> None:
            http, frame = httpx.Client(base_url=f"{self.url}/api", trust_env=False), 0
            with suppress(httpx.HTTPError), http.stream("GET", "events", timeout=None) as events:
                for line in (line for line in events.iter_lines() if line.startswith("data: ")):
                    news = json.loads(line.removeprefix("data: "))
                    if news.get("frame", frame) != frame:
                        frame = news["frame"]
                        http.get("live.jpg")
                    for defect in news.get("defects", ()):
                        http.get(f"rolls/{news['roll']}/defects/{defect['id']}/thumbnail.jpg")

        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def station(bundle: Path, scratch: Path, source: Path, *options: str) -> Iterator[Running]:
    source.mkdir(exist_ok=True)
    command = [*WEFTSCAN, "station", source, "--model", bundle, "--data", scratch / "data"]
    with subprocess.Popen(
        [*command, "--port=0", *options], stderr=subprocess.PIPE, text=True
    ) as own:
        try:
            url = next(line.split()[-1] for line in own.stderr if "The station is at" in line)
            threading.Thread(target=own.stderr.read, daemon=True).start()
            yield Running(own, url)
        finally:
            own.terminate()


def roll(bundle: Path, frames: Path, out: Path, *options: str) -> dict:
    """Run `weftscan roll`, and give its record."""
    command = [*WEFTSCAN, "roll", frames, "--model", bundle, "--out", out, *options]
    subprocess.run(command, check=True, capture_output=True)
    return json.loads((out / "inspection.json").read_bytes())


def jpegs(count: int, width: int) -> list[bytes]:
    cloth = SyntheticRoll(count, width, ROWS, seed=0)
    return [images.encode(cloth.frame(number), ".jpg", 90) for number in range(count)]


def write(frames: list[bytes], folder: Path, numbers: range) -> Path:
    folder.mkdir(exist_ok=True)
    for number in numbers:
        (folder / f"{number:06d}.jpg").write_bytes(frames[number % len(frames)])
    return folder


def throughput(bundle: Path, scratch: Path) -> None:
    """Both are timed from the first frame to the grade, on frames that are all there at once."""
    frames, scale, cpu = jpegs(25, WIDTH), "--mm-per-px=0.2", {}
    for count in (3, 2, FRAMES):  # the first compiles the graphs, and the second times the start
        before = sum(psutil.Process().cpu_times()[2:4])
        folder = write(frames, scratch / f"roll{count}", range(count))
        record = roll(bundle, folder, scratch / f"out{count}", scale)
        cpu[count] = sum(psutil.Process().cpu_times()[2:4]) - before
    roll_cpu, roll_speed = cpu[FRAMES] - cpu[2], record["metres_per_minute"]

    with station(bundle, scratch, scratch / "watched", scale) as running:
        for _ in range(2):
            running.open_screen()
        write(frames, scratch / "watched", range(2))
        running.wait_for(2)
        running.post("rolls")
        batch = write(frames, scratch / "batch", range(2, FRAMES + 2))
        before, started = sum(running.process.cpu_times()[:2]), time.perf_counter()
        for file in sorted(batch.iterdir()):
            file.rename(scratch / "watched" / file.name)
        metres = FRAMES * ROWS * 0.2 / 1000
        while (done := running.get("status")["roll"]["length_m"] / metres) < 1 - 1e-6:
            time.sleep(0.05 if done > 0.9 else 0.5)  # asking often would be a third screen
        speed = metres / (time.perf_counter() - started) * 60
        running.post("rolls/2/end")
        own_cpu = sum(running.process.cpu_times()[:2]) - before
    print(f"roll: {roll_speed:.1f} m/min, {roll_cpu:.1f} s of CPU")
    print(f"station with two screens: {speed:.1f} m/min, {own_cpu:.1f} s of CPU")
    print(f"that is {speed / roll_speed:.0%} of the speed; by CPU time, {roll_cpu / own_cpu:.0%}")


def memory(bundle: Path, scratch: Path) -> None:
    frames, folder = jpegs(50, 320), scratch / "watched"
    count = round(LONG_M * 1000 / LONG_MM_PER_PX / ROWS)
    with station(bundle, scratch, folder, f"--mm-per-px={LONG_MM_PER_PX}") as running:
        running.open_screen()
        for tenth in range(10):
            numbers = range(count * tenth // 10, count * (tenth + 1) // 10)
            write(frames, folder, numbers)
            running.wait_for(numbers.stop)
            for number in numbers[:-1]:
                (folder / f"{number:06d}.jpg").unlink()
            now, held = running.get("status")["roll"], running.process.memory_info().rss
            print(f"{now['length_m']:.0f} m, {now['to_review']} rows: {held / 2**20:.0f} MB")


@contextmanager
def stocked(bundle: Path, scratch: Path) -> Iterator[tuple[Running, int]]:
    """A station with many rolls, and the id of its large one. They are copies of one roll."""
    folder = write(jpegs(12, 512), scratch / "frames", range(12))
    record, rng = roll(bundle, folder, scratch / "out", "--mm-per-px=1"), random.Random(0)

    def upload(count: int, length_mm: int) -> dict:
        labels = ("hole", "stain", "knot", "doubtful: stain")
        rows = [
            [rng.choice(labels), 0.9, rng.uniform(0, 400), rng.uniform(0, length_mm - 99), 20, 90]
            for _ in range(count)
        ]
        changed = {"defects": rows, "pictures": record["pictures"][:1] * count}
        return running.post(
            "imports", inspection=json.dumps(record | changed | {"length_mm": length_mm})
        )

    with station(bundle, scratch, folder, "--mm-per-px=1") as running:
        running.wait_for(12)
        for _ in range(ROLLS):
            upload(10, 100_000)
        yield running, upload(DEFECTS, 5_000_000)["id"]


def pages(bundle: Path, scratch: Path) -> None:
    with stocked(bundle, scratch) as (running, number):
        large = f"rolls/{number}"
        paths = ["status", "rolls", "rolls?limit=50&q=frames", "trends", "styles", "corrections"]
        paths += [f"{large}/defects", f"{large}/defects/5000", "rolls/1/defects/1/picture.jpg"]
        paths += [f"{large}/defects.csv", f"{large}/report.html"]
        asks = {path: lambda p=path: running.http.get(p).raise_for_status() for path in paths}
        started = time.perf_counter()  # the report is kept, so its median is of the later times
        asks[paths[-1]]()
        print(f"the report's first time: {1000 * (time.perf_counter() - started):.0f} ms")
        asks["a review"] = partial(running.post, f"{large}/reviews", action="reject", defect=7)
        asks["an undo"] = partial(running.post, f"{large}/undo")
        for name, ask in asks.items():
            before = sum(running.process.cpu_times()[:2])
            seconds = median_seconds(ask, 5)
            cpu = (sum(running.process.cpu_times()[:2]) - before) / 5
            print(f"{name}: {1000 * seconds:.0f} ms ({1000 * cpu:.0f} ms of CPU)")


def same(bundle: Path, scratch: Path, frames: str, *options: str) -> None:
    roll(bundle, Path(frames), scratch / "out", *options)
    with station(bundle, scratch, Path(frames), *options) as running:
        running.wait_for(sum(map(images.is_image, Path(frames).iterdir())))
        grade = running.post("rolls/1/end")["grade"]
        listed = running.http.get("rolls/1/defects.csv").content
    same_list = listed == (scratch / "out/defects.csv").read_bytes()
    same_grade = grade == json.loads((scratch / "out/grade.json").read_bytes())
    print(f"{len(listed.splitlines()) - 1} rows, {grade['points']} points, {grade['length_m']} m")
    print(f"the same list: {same_list}; the same grade: {same_grade}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (throughput, memory, pages)}
    is_comparison = sys.argv[2:3] == ["--same"]
    for name in ["same"] if is_comparison else sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            places = Path(sys.argv[1]), Path(temporary)
            same(*places, *sys.argv[3:]) if is_comparison else parts[name](*places)
