"""A real station on a free port, with a model whose answers are known: dark patches are defects.

Run as a script, it is the `weftscan` command with that model, for tests that kill a process.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import httpx2 as httpx
import numpy as np
from helpers import CHECKOUT, DarkPatches, cloth, stand_in_detector
from PIL import Image

from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.styles import Style
from weftscan.rolls.camera import Camera
from weftscan.station.setup import Setup, settings_of
from weftscan.station.station import Station
from weftscan.station.web.server import Door, serve_until_over
from weftscan.workspace.layout import Workspace

WIDTH, ROWS = 512, 128


def write_model(folder, **changes):
    """A bundle that knows one style, `plain`. A patch of grey g scores 0.9 - g / 100."""
    bundle = stand_in_detector().bundle.model_copy(update=changes)
    bundle.styles = {"plain": Style.of(cloth(ROWS, WIDTH, seed=n)[..., None] for n in range(5))}
    bundle.save(folder)
    return folder


def stand_in_models():
    """While this is entered, any bundle folder opens as the model that finds dark patches."""

    def open_bundle(folder, *_, **__):
        return Detector(Bundle.load(folder), DarkPatches(gives_mask=False))

    stack = ExitStack()
    for user in ("weftscan.station.models", "weftscan.loading.references"):
        stack.enter_context(mock.patch(f"{user}.open_bundle", open_bundle))
    return stack


def roll_frames(count, *patches, width=WIDTH, seed=0):
    """Frames of one piece of cloth. A patch is x1, y1, x2, y2 on the roll, and perhaps its grey."""
    pixels = cloth(count * ROWS, width, seed=seed)
    for x1, y1, x2, y2, *grey in patches:
        pixels[y1:y2, x1:x2] = grey[0] if grey else 0
    return np.split(pixels, count)


def until(condition, seconds=30):
    """Wait for something to be true, and give it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it didn't happen in time"
        time.sleep(0.03)
    return value


class Screen:
    """A camera that writes frames into a folder, and a client of the station that watches it."""

    def __init__(self, url, frames, station=None):
        self.url, self.frames, self.station = url, frames, station
        self.http = httpx.Client(base_url=url, timeout=30, trust_env=False)

    def ask(self, method, path, status=200, **body):
        content = {} if method == "GET" else {"json": body}
        answer = self.http.request(method, f"/api/{path}", **content)
        assert answer.status_code == status, answer.text
        return answer.json()

    def get(self, path, status=200):
        return self.ask("GET", path, status)

    def post(self, path, status=200, **body):
        return self.ask("POST", path, status, **body)

    def drop(self, frames):
        """Write frames, numbered on from those in the folder."""
        for number, frame in enumerate(frames, len(list(self.frames.glob("*.png"))) + 1):
            Image.fromarray(frame).save(draft := self.frames / ".draft", "PNG", compress_level=0)
            draft.rename(self.frames / f"frame{number:05d}.png")

    def feed(self, frames):
        """Write frames, wait until the station has stored them, and give the running roll."""
        before = self.get("status")
        wanted = before["camera"]["frames"] + len(frames)
        metres = (before["roll"] or {"length_m": 0})["length_m"]
        self.drop(frames)
        until(lambda: self.get("status")["camera"]["frames"] >= wanted)
        along = self.station.setup.cameras[0].along if self.station else 1
        metres += sum(map(len, frames)) * along / 1000
        until(lambda: self.get("status")["roll"]["length_m"] >= metres - 1e-4)
        return self.get("status")["roll"]

    def run_roll(self, frames, **details):
        """Start a roll, feed it and end it."""
        roll = self.post("rolls", **details)
        self.feed(frames)
        return self.post(f"rolls/{roll['id']}/end")

    @contextmanager
    def events(self):
        """The server-sent events from now on, as pairs of a kind and its content."""

        def parse(lines):
            for line in lines:
                if line.startswith("event: "):
                    yield line.removeprefix("event: "), json.loads(next(lines)[len("data: ") :])

        with self.http.stream("GET", "/api/events") as answer:
            yield parse(answer.iter_lines())


@contextmanager
def running_station(root, *changes, password=None, camera=None, **options):
    """A station in this process. Under `root` are its `frames`, its `data` and its `model`."""
    frames, model = root / "frames", root / "model"
    frames.mkdir(parents=True, exist_ok=True)
    if not model.exists():
        write_model(model)
    setup = {
        "sources": [str(frames)],
        "cameras": [camera or Camera(1)],
        "data": root / "data",
        "settings": settings_of(Workspace(root), list(changes)),
        "model": str(model),
        "workspace": Workspace(Path()),
        "changes": list(changes),
    }
    door = Door("127.0.0.1", 0, password)
    with stand_in_models(), door.open() as port, Station(Setup(**setup | options)) as station:
        screen = Screen(door.url(port.getsockname()[1]), frames, station)
        server = threading.Thread(target=serve_until_over, args=(station, door, port))
        server.start()
        try:
            with screen.http:
                yield screen
        finally:
            station.is_over.set()
            server.join()
    if station.failure:
        raise station.failure


@contextmanager
def station_process(root, *program, **options):
    """A station in a process of its own, which is killed afterwards. `root` is its folder."""
    if not program:
        program = (sys.executable, __file__, "station", "frames", "--mm-per-px=1", "--model=model")
        path = os.pathsep.join([str(CHECKOUT / "tests"), os.environ.get("PYTHONPATH", "")])
        options["env"] = os.environ | {"PYTHONPATH": path}
    with tempfile.NamedTemporaryFile("w+") as log:
        process = subprocess.Popen([*program, "--port=0"], cwd=root, stderr=log, **options)

        def address():
            said = Path(log.name).read_text()
            assert process.poll() is None, said
            return re.search(r"The station is at (\S+)\n", said)

        try:
            screen = Screen(until(address, seconds=600)[1], root / "frames")
            with screen.http:
                yield screen, process
        finally:
            process.kill()
            process.wait()


if __name__ == "__main__":
    from weftscan.cli.app import main

    sys.argv[0] = "weftscan"
    with stand_in_models():
        main()
