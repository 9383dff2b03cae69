"""Generated good cloth: a fabric is a few numbers, from which any piece of it can be woven."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

import cv2
import numpy as np

from weftscan.data.synthetic.chance import log_uniform
from weftscan.imaging.arrays import Floats, Pixels

Pattern = Literal["plain", "stripes", "plaid", "dots", "print"]
PATTERN_ODDS = (0.6, 0.1, 0.1, 0.1, 0.1)
NOISE_SIDE = 1021  # a prime, so that layers of noise at different sizes never repeat together


@dataclass(frozen=True)
class Fabric:
    """A woven fabric as one camera sees it. Lengths are in pixels, and contrasts are shares."""

    pitch: tuple[float, float] = (4.3, 4.7)  # between ends, and between picks
    repeat: int = 2  # 2 is a plain weave, and more a twill
    skew: float = 0.0  # radians between the warp and the image's columns
    wobble: float = 0.3  # how far yarns stray from straight
    relief: float = 0.1  # the contrast between a yarn's crown and its edge
    unevenness: float = 0.02  # from yarn to yarn
    streaks: float = 0.015  # along a yarn
    fuzz: float = 0.015  # of loose fibres
    ground: tuple[float, ...] = (150, 145, 130)  # RGB
    accent: tuple[float, ...] = (115, 120, 135)
    pattern: Pattern = "plain"
    pattern_size: float = 56.0
    softness: float = 0.6  # the lens's blur
    grain: float = 2.0  # the sensor's noise, in grey levels

    @staticmethod
    def random(rng: np.random.Generator) -> Fabric:
        """Any fabric from a fine sheeting to a coarse print, under any camera."""
        pitch, contrast = log_uniform(rng, 1.7, 10), 0.012 + 0.36 * rng.random() ** 1.6
        ground = rng.uniform(55, 190) * rng.uniform(0.8, 1.2, 3)
        accent = ground * log_uniform(rng, 0.4, 1.7) * rng.uniform(0.85, 1.15, 3)
        return Fabric(
            pitch=(pitch, pitch * log_uniform(rng, 0.6, 1.6)),
            repeat=int(rng.choice([2, 2, 3, 4, 5])),
            skew=rng.normal(0, 0.015) if rng.random() < 0.65 else rng.uniform(-1.5, 1.5),
            wobble=log_uniform(rng, 0.05, 1.0),
            relief=contrast * log_uniform(rng, 0.3, 1.6),
            unevenness=contrast * log_uniform(rng, 0.02, 0.5),
            streaks=contrast * log_uniform(rng, 0.05, 0.7),
            fuzz=contrast * log_uniform(rng, 0.1, 0.8),
            ground=tuple(ground),
            accent=tuple(accent),
            pattern=get_args(Pattern)[rng.choice(len(PATTERN_ODDS), p=PATTERN_ODDS)],
            pattern_size=log_uniform(rng, 12, 100),
            softness=log_uniform(rng, 0.25, 0.9),
            grain=log_uniform(rng, 0.4, 3),
        )

    def weave(self, height: int, width: int, roll: int, top: int = 0) -> Floats:
        """Weave (height, width, 3) grey levels, from row `top` of the roll with this number."""
        place = _Place(height, width, top, self.skew, np.random.default_rng(roll))
        across, along = (axis + self.wobble * place.noise(30, 30) for axis in place.coordinates())
        end, pick = across / self.pitch[0], along / self.pitch[1]
        warp_on_top = (np.floor(end) + np.floor(pick)) % self.repeat < (self.repeat + 1) // 2
        warp = self._yarns(end, place.noise(self.pitch[0], 5000), place.noise(1.5, 25))
        weft = self._yarns(pick, place.noise(5000, self.pitch[1]), place.noise(25, 1.5))
        shade = 1 + np.where(warp_on_top, warp, weft - self.relief)
        shade += self.fuzz * (place.noise(1.7, 1.7) + 0.15 * place.noise(14, 14))
        dyed = self._dyed(across, along)[..., None]
        ground, accent = np.array([self.ground, self.accent], np.float32)
        colour = ground + (accent - ground) * dyed
        return np.asarray(colour * shade[..., None], np.float32)

    def photograph(self, cloth: Floats, rng: np.random.Generator) -> Pixels:
        """Show woven cloth as the camera sees it."""
        noise = self.grain * rng.standard_normal((*cloth.shape[:2], 1), np.float32)
        seen = cv2.GaussianBlur(cloth, (5, 5), self.softness) + noise
        return np.asarray(seen.clip(0, 255), np.uint8)

    def _yarns(self, position: Floats, by_yarn: Floats, along_yarn: Floats) -> Floats:
        crown = -np.cos(2 * np.pi * position)
        by_yarn = by_yarn.clip(-2, 2)  # a rarer yarn would be a defect along the whole roll
        shade: Floats = self.relief * crown + self.unevenness * by_yarn + self.streaks * along_yarn
        return shade

    def _dyed(self, across: Floats, along: Floats) -> Floats:
        """How much of the accent colour each pixel has, from 0 to 1."""
        if self.pattern == "plain":
            return np.zeros_like(across)
        u, v = (2 * np.pi / self.pattern_size * axis for axis in (across, along))
        x, y = np.sin(u), np.sin(v)
        if self.pattern == "print":
            waves = [_motif(u / 2, v / 2, seed=round(1000 * self.pattern_size))]
        else:
            waves = {"stripes": [x], "plaid": [x, y], "dots": [x * y - 0.55]}[self.pattern]
        sharpness = self.pattern_size / 8
        return np.asarray(np.mean([(0.5 + sharpness * wave).clip(0, 1) for wave in waves], 0))


@dataclass(frozen=True)
class _Place:
    """A piece of a roll. Its noise depends on the position alone, so that frames join up."""

    height: int
    width: int
    top: int
    skew: float
    rng: np.random.Generator

    def coordinates(self) -> tuple[Floats, Floats]:
        """Each pixel's distance across and along the weave."""
        y, x = np.ogrid[: self.height, : self.width]
        rows = self._to_weave(1, 1).astype(np.float32)
        across, along = (
            a * x.astype(np.float32) + b * y.astype(np.float32) + c for a, b, c in rows
        )
        return across, along

    def noise(self, across: float, along: float) -> Floats:
        """A new layer of noise with a deviation near 1, whose blobs have this size."""
        matrix = self._to_weave(across, along)
        matrix[:, 2] %= NOISE_SIDE
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (self.width, self.height)
        return 1.5 * cv2.warpAffine(_noise(), matrix, size, flags=flags, borderMode=cv2.BORDER_WRAP)

    def _to_weave(self, across: float, along: float) -> Floats:
        cos, sin = np.cos(self.skew), np.sin(self.skew)
        linear = np.array([[cos, sin], [-sin, cos]]) / [[across], [along]]
        return np.column_stack(
            [linear, linear[:, 1] * self.top + self.rng.uniform(0, NOISE_SIDE, 2)]
        )


def _motif(u: Floats, v: Floats, seed: int) -> Floats:
    """A field that repeats every 2 pi, and is positive in a few irregular shapes."""
    rng = np.random.default_rng(seed)
    harmonics = zip(
        rng.integers(-4, 5, (6, 2)).tolist(), rng.uniform(0, 7, 6).tolist(), strict=True
    )
    return np.asarray(sum(np.sin(a * u + b * v + phase) for (a, b), phase in harmonics) / 3 - 0.25)


@cache
def _noise() -> Floats:
    return np.random.default_rng(0).standard_normal((NOISE_SIDE, NOISE_SIDE), np.float32)
