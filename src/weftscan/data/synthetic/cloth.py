"""Good cloth: warp and weft yarns crossing in a plain or twill weave, plain, striped or plaid."""

import cv2
import numpy as np

from weftscan.imaging.arrays import Floats

YARNS = 10_007  # after which their unevenness repeats


def weave(height: int, width: int, rng: np.random.Generator, top: int | None = None) -> Floats:
    """(height, width, 3), in grey levels. With `top`, those rows of a roll that `rng` decides."""
    pitch = rng.uniform(3.2, 5.5)
    rows, columns = (
        ((top or 0) + np.arange(height)[:, None]) / pitch,
        np.arange(width)[None, :] / pitch,
    )
    pick, end = rows.astype(int), columns.astype(int)
    repeat = rng.choice([2, 3, 4])  # 2 is a plain weave, more a twill
    warp_on_top = (pick + end) % repeat < (repeat + 1) // 2

    ground = rng.uniform(110, 190) + rng.uniform(-30, 30, 3)
    accent = ground + rng.uniform(-45, 25) + rng.uniform(-20, 20, 3)
    pattern = rng.choice(["plain", "stripes", "plaid"])
    band = int(rng.integers(4, 10))
    warp = _yarns(columns, ground, accent if pattern != "plain" else ground, band, rng)
    weft = _yarns(rows, ground, accent if pattern == "plaid" else ground, band, rng)
    cloth = np.where(warp_on_top[..., None], warp, weft).astype(np.float32)
    lamps = rng.uniform(0.9, 1.1, (2, 2))
    light = cv2.resize(lamps if top is None else lamps[:1], (width, height))
    return np.asarray(cloth * light[..., None], np.float32)


def _yarns(
    position: Floats, ground: Floats, accent: Floats, band: int, rng: np.random.Generator
) -> Floats:
    yarn = position.astype(int)
    colour = np.where((yarn // band % 2 == 1)[..., None], accent, ground)
    unevenness = rng.normal(1, 0.02, YARNS)[yarn % YARNS]
    roundness = 0.8 + 0.25 * np.sin(np.pi * (position % 1))
    return np.asarray(colour * (unevenness * roundness)[..., None])
