"""A network camera or a device. It can't wait, so frames that find no room are lost."""

import threading
import time

from weftscan.imaging.images import UnreadableImage
from weftscan.imaging.video import Video, without_secrets
from weftscan.rolls.frames import Frame, video_frames
from weftscan.rolls.gaps import CAMERA_DOWN, FELL_BEHIND, INTERRUPTED, Lost
from weftscan.station.sources.source import Cursor, Source

RETRY_S = 1.0
MOST_SECONDS, MOST_BYTES = 5, 400 << 20  # of frames that wait for inspection
LONGEST_OUTAGE_S = 10  # that counts as cloth at full speed; a longer one has stopped the line
LIVE: Cursor = {"live": True}


class Stream(Source):
    """It connects again for as long as the station runs."""

    def __init__(self, address: str, changed: threading.Condition, cursor: Cursor | None) -> None:
        super().__init__(without_secrets(address), changed)
        self._address = int(address) if address.isdecimal() else address
        self._was_running = cursor is not None
        self._down_since: float | None = None

    def read(self) -> None:
        if self._was_running:
            self._lose(f"{self.name} went unseen while the station was off.", 1, INTERRUPTED)
        while True:
            try:
                with Video(self._address) as video:
                    if video.count and self.name.lower().startswith("http"):
                        return self._read_to_its_end(video)
                    self._read_live(video)
            except UnreadableImage:
                pass
            if self._down_since is None:
                self._down_since = time.monotonic()
                self.fault = f"{self.name} gives no video. Check the camera and its address."
                self._lose(f"{self.name} is down.", 1, CAMERA_DOWN)
            self.pause(RETRY_S)

    def _read_live(self, video: Video) -> None:
        dropped = 0
        while (pixels := video.read()) is not None:
            self.pause(0)
            if self._down_since is not None:
                seconds = min(time.monotonic() - self._down_since, LONGEST_OUTAGE_S)
                self._lose(f"{self.name} was down.", round(seconds * video.rate), CAMERA_DOWN)
                self._down_since = self.fault = None
            if len(self.queue) > max(min(MOST_SECONDS * video.rate, MOST_BYTES / pixels.nbytes), 2):
                dropped += 1
                continue
            if dropped:
                self._lose(f"Frames of {self.name} came too fast.", dropped, FELL_BEHIND)
            dropped = 0
            self.put(Frame(pixels, is_video=True), LIVE, wait=False)
        if dropped:
            self._lose(f"Frames of {self.name} came too fast.", dropped, FELL_BEHIND)

    def _read_to_its_end(self, video: Video) -> None:
        """A file on a web server has an end, and must not be read again from its start."""
        self.fault = None
        for item in video_frames(video, self.name):
            self.put(item, LIVE)

    def _lose(self, why: str, frames: int, reason: str) -> None:
        self.put(Lost(why, max(frames, 1), reason), LIVE, wait=False)
