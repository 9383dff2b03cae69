"""Defects drawn onto any good cloth, real or generated, to teach what departs from it.

A defect's strength is a multiple of what the cloth shows by itself through a filter of the
defect's shape. So a smooth sheeting gets faint marks, and a coarse tweed strong ones.
"""

import cv2
import numpy as np
import scipy.fft

from weftscan.data.synthetic import shapes
from weftscan.data.synthetic.chance import log_uniform
from weftscan.imaging.arrays import Flags, Floats

FAINTEST, PLAINEST = 5.5, 28.0  # in the cloth's own standard deviations
LEAST_VARIATION = 0.003  # of the brightness: no camera sees less than this
FILTER_SIDE = 64
PEAK_HEIGHT, PEAK_SHARE = 6, 0.05
SMALLEST_REWOVEN = 100  # pixels; in fewer, a change of weave can't be seen


def draw_defect(cloth: Floats, rng: np.random.Generator) -> Flags:
    """Draw one defect onto `cloth`, in place, and give its pixels. A hopeless one is left out."""
    coverage, may_reweave = _random_shape((cloth.shape[0], cloth.shape[1]), rng)
    if may_reweave and coverage.sum() > SMALLEST_REWOVEN and rng.random() < 0.45:
        inside = _reweave(cloth, rng)
    else:
        inside = _discolour(cloth, coverage, rng)
    if inside is None:
        return np.zeros(coverage.shape, bool)
    patchy = cv2.resize(rng.uniform(0.7, 1.2, (9, 9)).astype(np.float32), coverage.shape[::-1])
    cloth += (inside - cloth) * (coverage * patchy)[..., None]
    return coverage > 0.4


def contrast_for(cloth: Floats, coverage: Floats, deviations: float) -> float:
    """The share by which this shape must differ in brightness to stand out by `deviations`."""
    grey = cloth.mean(2, dtype=np.float32)
    power = np.abs(scipy.fft.rfft2(grey / cv2.blur(grey + 1, (41, 41)) - 1)) ** 2
    x, y, width, height = cv2.boundingRect((coverage > 0.05).view(np.uint8))
    shape = coverage[y : y + min(height, FILTER_SIDE), x : x + min(width, FILTER_SIDE)]
    passed = np.abs(scipy.fft.rfft2(shape / (shape.sum() + 1e-6), grey.shape)) ** 2
    # What repeats hides a defect far less than what is random, so spectral peaks count little.
    random = np.minimum(power, PEAK_HEIGHT * cv2.medianBlur(power, 5))
    variance = 2 * (passed * (random + PEAK_SHARE * power)).sum() / grey.size**2
    by_itself = np.sqrt(variance) + LEAST_VARIATION
    return float(deviations * by_itself * coverage.sum() / (np.square(coverage).sum() + 1e-6))


def _random_shape(size: shapes.Size, rng: np.random.Generator) -> tuple[Floats, bool]:
    """A shape with a soft edge, and whether it can hold a change of weave."""
    kind = rng.choice(["speck", "thread", "yarn", "patch"], p=[0.33, 0.19, 0.26, 0.22])
    softness = rng.uniform(0.4, 1.2)
    if kind == "thread":
        coverage = shapes.thread(size, log_uniform(rng, 15, 220), int(rng.integers(1, 4)), rng)
    elif kind == "yarn":
        length, thickness = int(log_uniform(rng, 20, 600)), int(log_uniform(rng, 1.5, 20))
        direction: shapes.Direction = "warp" if rng.random() < 0.5 else "weft"
        coverage = shapes.yarn(size, direction, length, thickness, rng)
    else:
        radius = log_uniform(rng, 1, 5) if kind == "speck" else log_uniform(rng, 5, 40)
        coverage = shapes.blob(size, radius * rng.uniform(0.65, 1.4, 2), 0.4, rng)
        softness = max(softness, radius * log_uniform(rng, 0.04, 0.3))
    soft = np.asarray(cv2.GaussianBlur(coverage, (0, 0), softness), np.float32)
    return soft / max(float(soft.max()), 1e-3), kind in ("yarn", "patch")


def _discolour(cloth: Floats, coverage: Floats, rng: np.random.Generator) -> Floats | None:
    """The cloth stained, or covered by something darker or lighter."""
    mean = cloth.mean((0, 1))
    darker = rng.random() < 0.6
    room = 0.9 if darker else 255 / (mean.mean() + 1) - 1
    faintest = contrast_for(cloth, coverage, FAINTEST)
    if not 0 < faintest <= room:
        return None
    contrast = min(faintest * log_uniform(rng, 1, PLAINEST / FAINTEST), room)
    tint = rng.normal(1, 0.5, len(mean)).astype(np.float32) if len(mean) > 1 else 1
    weave_left = 1 if rng.random() < 0.6 else rng.uniform(0, 0.5)
    factor = 1 + (-contrast if darker else contrast) * tint
    return np.asarray((mean + weave_left * (cloth - mean)) * factor)


def _reweave(cloth: Floats, rng: np.random.Generator) -> Floats | None:
    """The cloth with its weave smeared, turned or pulled out of line."""
    height, width = cloth.shape[:2]
    how = rng.choice(["smeared", "turned", "pulled"])
    if how == "smeared":
        changed = cv2.blur(cloth, [(15, 1), (1, 15), (7, 7)][rng.integers(3)])
    elif how == "turned":
        angle, zoom = rng.uniform(15, 165), log_uniform(rng, 0.7, 1.8)
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), angle, zoom)
        changed = cv2.warpAffine(cloth, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
    else:
        pulls = cv2.resize(rng.normal(0, rng.uniform(2.5, 6), (16, 16, 2)), (width, height))
        places = (np.indices((height, width))[::-1].transpose(1, 2, 0) + pulls).astype(np.float32)
        x, y = cv2.split(places)
        changed = cv2.remap(cloth, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    changed = np.atleast_3d(changed)
    detail = cloth - np.atleast_3d(cv2.blur(cloth, (15, 15)))
    is_visible = np.abs(changed - cloth).mean() > 0.5 * detail.std()
    return changed * np.float32(rng.uniform(0.88, 1.12)) if is_visible else None
