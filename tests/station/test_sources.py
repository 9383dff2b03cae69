"""Watched folders, files and streams, with real threads and a camera's server on loopback."""

import io
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice

import numpy as np
import pytest
from feed_helpers import cloth, eventually, film, write_video
from helpers import write_image
from PIL import Image
from servers import free_port

from weftscan import UserError
from weftscan.rolls.camera import Camera
from weftscan.rolls.gaps import Lost
from weftscan.station.sources import folder as watching
from weftscan.station.sources import stream
from weftscan.station.sources.sources import Sources


def picture(number, kind="PNG"):
    """A frame whose first pixel is its number."""
    pixels, content = cloth(64, width=64), io.BytesIO()
    pixels[:16, :16] = number
    Image.fromarray(pixels).save(content, kind)
    return content.getvalue()


def write(folder, *numbers, name="f{}.png"):
    folder.mkdir(exist_ok=True)
    for number in numbers:
        (folder / name.format(number)).write_bytes(picture(number))
    return folder


def opened(*addresses, **options):
    return closing(Sources(list(map(str, addresses)), [Camera(1)] * len(addresses), **options))


def told(item):
    return (item.reason, item.frames) if isinstance(item, Lost) else int(item.pixels[0, 0, 0])


def take(sources, count):
    items = iter(sources)
    return [told(eventually(lambda: next(items))) for _ in range(count)]


def is_quiet(sources):
    return list(islice(sources, 5)) == [None] * 5


def test_frames_that_wait_and_frames_that_arrive_come_in_order(tmp_path):
    with opened(write(tmp_path, 10, 9, 8)) as sources:
        assert take(sources, 3) == [8, 9, 10]
        write_image(tmp_path / "preview.png")
        write(tmp_path, 12)
        assert is_quiet(sources)
        write(tmp_path, 11)
        assert take(sources, 2) == [11, 12]
        assert "preview.png" in sources.health()[0].detail


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "BMP", "TIFF"])
def test_a_file_that_is_being_written_is_waited_for(tmp_path, kind):
    content = picture(0, kind)
    with opened(tmp_path) as sources, (tmp_path / f"1.{kind}").open("wb", buffering=0) as file:
        file.write(content[:700])
        (tmp_path / f"2.{kind}").write_bytes(picture(255, kind))
        assert is_quiet(sources)
        file.write(content[700:])
        assert take(sources, 2) == [0, 255]


def test_missing_damaged_and_late_frames_are_losses(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "LATE_S", 0)
    monkeypatch.setattr(watching, "DAMAGED_S", 0)
    (write(tmp_path, 1, 2, 5, 7) / "f6.png").write_bytes(b"")
    with opened(tmp_path) as sources:
        assert take(sources, 6) == [1, 2, ("missing frames", 2), 5, ("unreadable frames", 1), 7]
        write(tmp_path, 3, 6, 8)
        assert take(sources, 1) == [8]
        assert is_quiet(sources)


def test_a_jump_between_the_first_two_frames_is_still_a_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "LATE_S", 0)
    with opened(write(tmp_path, 1, 4)) as sources:
        take(sources, 2)
        write(tmp_path, 5)
        assert take(sources, 2) == [("missing frames", 2), 5]


def test_a_camera_may_count_afresh_in_the_same_names_or_in_others(tmp_path):
    with opened(write(tmp_path, 1, 2, 3)) as sources:
        take(sources, 3)
        write(tmp_path, 1, 2)
        assert take(sources, 2) == [1, 2]
        write(tmp_path, 40, 41, name="next roll {}.png")
        assert take(sources, 2) == [40, 41]


def test_after_a_restart_a_folder_goes_on_with_the_next_frame(tmp_path):
    with opened(write(tmp_path, 50, 51)) as sources:
        take(sources, 2)
        write(tmp_path, *range(1, 12))  # the next roll, beside the last one's frames
        assert take(sources, 2) == [1, 2]
    with opened(tmp_path, bookmark=sources.bookmark()) as sources:
        assert take(sources, 9) == list(range(3, 12))
    (write(tmp_path, 12, 13) / "f12.png").unlink()  # while the station was off
    with opened(tmp_path, bookmark=sources.bookmark()) as sources:
        assert take(sources, 2) == [("missing frames", 1), 13]
        assert is_quiet(sources)


def test_a_folder_that_goes_away_is_down_and_repeats_nothing_when_it_is_back(tmp_path):
    with opened(folder := write(tmp_path / "share", 1, 2)) as sources:
        take(sources, 2)
        folder.rename(tmp_path / "away")
        eventually(lambda: sources.health()[0].state == "down")
        write(tmp_path / "away", 3).rename(folder)
        assert take(sources, 1) == [3]


def test_cameras_take_turns_and_a_silent_one_holds_up_no_other(tmp_path):
    with opened(write(tmp_path / "a", *range(6)), write(tmp_path / "b", 0, 1)) as sources:
        items = iter(sources)
        cameras = [eventually(lambda: next(items)).camera for _ in range(8)]
    assert sorted(cameras) == [0] * 6 + [1] * 2


def test_a_video_file_ends_and_goes_on_from_a_bookmark(tmp_path):
    levels = [np.full((64, 64), level, np.uint8) for level in (0, 255, 0, 255, 255)]
    with opened(path := write_video(tmp_path / "布.avi", levels)) as sources:
        assert take(sources, 3) == pytest.approx([0, 255, 0], abs=3)
    with opened(path, bookmark=sources.bookmark()) as sources:
        assert take(sources, 2) == pytest.approx([255, 255], abs=3)
        eventually(lambda: sources.has_ended)


def test_wrong_sources_are_refused_by_name(tmp_path):
    for name in ("a.mp4", "notes.txt"):
        (tmp_path / name).write_text("text")
    for names, words in [
        (["a.mp4"], "a.mp4 is no video"),
        (["notes.txt"], "notes.txt is no video"),
        (["gone"], "gone does not exist"),
        ([".", "."], "twice"),
    ]:
        with pytest.raises(UserError, match=words):
            opened(*(tmp_path / name for name in names))


@contextmanager
def network_camera(port):
    """Serves motion JPEG, as many cameras do."""
    is_off = threading.Event()
    frames = [Image.fromarray(frame) for frame in film(cloth(400, width=64), range(0, 200, 20))]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                for frame in cycle(frames):
                    if is_off.wait(0.005):
                        return
                    frame.save(content := io.BytesIO(), "JPEG")
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                    self.wfile.write(head % content.tell() + content.getvalue() + b"\r\n")

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield
        finally:
            is_off.set()
            server.shutdown()


def test_a_stream_loses_frames_while_it_is_down_or_inspection_is_behind(monkeypatch):
    monkeypatch.setattr(stream, "RETRY_S", 0.05)
    monkeypatch.setattr(stream, "MOST_SECONDS", 0.1)
    port = free_port()

    def comes(reason):
        return eventually(lambda: getattr(next(items), "reason", None) == reason)

    with opened(f"http://line:secret@127.0.0.1:{port}/video?key=secret") as sources:
        items = iter(sources)
        comes("the camera was down")
        [health] = sources.health()
        assert health.state == "down"
        assert "secret" not in repr(health) + sources.bookmark()
        with network_camera(port):
            eventually(lambda: getattr(next(items), "pixels", None) is not None)
            eventually(lambda: sources.health()[0].behind_s >= 0.2)
            comes("inspection fell behind")
        comes("the camera was down")
    with opened(
        f"http://line:new@127.0.0.1:{port}/video?key=secret", bookmark=sources.bookmark()
    ) as again:
        assert take(again, 1) == [("inspection was interrupted", 1)]
