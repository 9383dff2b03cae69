"""A station's data folder, written as the station writes it."""

import numpy as np
from helpers import write_image

from weftscan.rolls.camera import Camera
from weftscan.rolls.corrections import Mark, Picture, save_reviews

MM_PER_PX = 0.5


def review(data, key, pixels, marks, style=None, direction="down", margin=128):
    """Save a roll of these pixels. Each mark is a label, a box in pixels, and a review."""
    pictures = []
    for number, (_, box, verdict) in enumerate(marks):
        if verdict:
            around = np.add(box, [-margin, -margin, margin, margin])
            left, top, right, bottom = around = around.clip(0, pixels.shape[1::-1] * 2).astype(int)
            path = data / f"rolls/{key}/defects/{number}.png"
            write_image(path, pixels[top:bottom, left:right])
            pictures.append(Picture(path, tuple((MM_PER_PX * around).tolist())))
    in_mm = [Mark(name, tuple(MM_PER_PX * side for side in box), own) for name, box, own in marks]
    save_reviews(data, key, style, in_mm, pictures, Camera(MM_PER_PX, direction=direction))
    return data
