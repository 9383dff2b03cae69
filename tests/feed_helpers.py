"""Cloth as cameras film it, and waiting for what threads do."""

import time

import cv2
import helpers
import numpy as np


def cloth(length, *boxes, width=300):
    """The weave's pitch divides no frame's length, or the frames would be near repeats."""
    return helpers.cloth(length, width, *boxes, pitch=5.37)


def noisy(pixels, seed):
    """Another picture of the same cloth."""
    noise = np.random.default_rng(seed).normal(0, 2, pixels.shape)
    return (pixels + noise).clip(0, 255).astype(np.uint8)


def film(rows, tops, length=200):
    """A frame from each of these rows on."""
    return [noisy(rows[top : top + length], seed) for seed, top in enumerate(tops)]


def write_video(path, frames, codec="MJPG"):
    size = frames[0].shape[1::-1]
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), 25, size)
    for frame in frames:
        writer.write(cv2.cvtColor(np.ascontiguousarray(frame), cv2.COLOR_GRAY2BGR))
    writer.release()
    return path


def places(rows):
    return sorted((row.reason or row.label, *row[2:6]) for row in rows)


def eventually(check, seconds=30):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.01)
    return value
