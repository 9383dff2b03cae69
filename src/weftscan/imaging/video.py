"""Reading video from a file, a stream or a device, with OpenCV's FFmpeg and Video4Linux."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import cv2

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.images import UnreadableImage

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts"),
    *(".wmv", ".asf", ".flv", ".mjpg", ".mjpeg", ".h264", ".h265", ".y4m", ".3gp", ".mxf"),
}
STREAM = re.compile(r"(rtsps?|rtmps?|rtp|https?|udp|tcp|srt)://", re.IGNORECASE)
DEVICE = re.compile(r"/dev/(video\d+|v4l/.+)")
TIMEOUT_MS = 5000
MOST_FAILURES = 250  # damaged frames in a row that are read past, in a file
USUAL_RATE = 25.0  # frames a second, where a video doesn't say
LATE = 3.5  # intervals from one frame to the next; phones vary their rate by less
SPARE_SECONDS = 0.12  # some containers only estimate their frames, from a length that has sound too

# Damage is reported by the file's name. FFmpeg's own lines would add noise, and show passwords.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_live(address: str) -> bool:
    """Whether this names a stream or a device."""
    return bool(STREAM.match(address) or DEVICE.fullmatch(address))


def without_secrets(address: str) -> str:
    """A stream's address without the user, password and query that it may hold."""
    return re.sub(r"(?<=://).*@", "", address).partition("?")[0]


class Video:
    """An open video. Errors are `UnreadableImage`, with the reason alone."""

    def __init__(self, source: Path | str | int) -> None:
        """Open a file by its path, a stream or device by its address, or a device by its number."""
        if isinstance(source, int) or DEVICE.fullmatch(str(source)):
            self._capture = cv2.VideoCapture(source if isinstance(source, int) else str(source))
        elif isinstance(source, str):
            limits = (cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, cv2.CAP_PROP_READ_TIMEOUT_MSEC)
            options = [value for limit in limits for value in (limit, TIMEOUT_MS)]
            self._capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, options)
        else:
            # As an open file, its name can't be taken for a protocol, whatever letters it has.
            try:
                self._file = source.open("rb")
            except OSError as error:
                raise UnreadableImage(f"can't be read: {error.strerror}") from error
            self._capture = cv2.VideoCapture(self._file, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
        self._path = source if isinstance(source, Path) else None
        if not self._capture.isOpened():
            self.close()
            raise UnreadableImage(
                "is no video, or is cut short" if self._path else "gives no video"
            )
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if 0 < rate < 10_000 else USUAL_RATE
        self.count = max(round(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)  # 0 if unknown

    def read(self) -> Pixels | None:
        """The next frame in RGB, or None if there is none."""
        is_read, frame = self._capture.read()
        return cv2.cvtColor(frame, cv2.COLOR_BGR2RGB, frame) if is_read else None

    def frames(self) -> Iterator[Pixels | int]:
        """A file's frames. In place of damaged ones, or of a lost end, it gives their number."""
        given, failures, place = 0, 0, 0.0
        while failures <= MOST_FAILURES:
            if (frame := self.read()) is None:
                failures += 1
                continue
            # Some readers pass over damage without a word. Only the frames' times show it.
            before, place = place, self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 * self.rate
            lost = round(place - before - 1) if given and place - before > LATE else failures
            if lost:
                yield lost
            yield frame
            given, failures = given + lost + 1, 0
        is_counted = self._path is not None and self._path.suffix.lower() == ".avi"
        rest = self.count - (given if is_counted else max(given, round(place) + 1))
        if rest > (0 if is_counted else SPARE_SECONDS * self.rate) or not given:
            yield max(rest, 1)

    def close(self) -> None:
        self._capture.release()
        if self._path:
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
