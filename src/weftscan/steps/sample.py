"""Generated cloth, written as a user's folder of images and masks would be."""

from pathlib import Path

import numpy as np

from weftscan.common.console import note
from weftscan.common.files import SYNTHETIC_MARK, output_folder
from weftscan.common.tables import format_table
from weftscan.data.synthetic.defects import DEFECTS, FABRICS, photograph
from weftscan.data.synthetic.roll import SyntheticRoll
from weftscan.formats.masks import NAMES
from weftscan.imaging import images

HEIGHT, WIDTH = 256, 320
ROLL_WIDTH = 1024
DEFECTS_PER_IMAGE = (1, 2, 0)  # in turn
FAINT_SHARE = 0.4  # of the defects, so that the sample tells a good method from a better one


def sample(out: Path, count: int, seed: int) -> None:
    """Write `count` images with their masks.

    Each depends on the seed and its number alone, so a larger sample only adds images.
    """
    with output_folder(out, "sample") as folder:
        for part in ("images", "masks"):
            (folder / part).mkdir()
        for number in range(count):
            rng = np.random.default_rng([seed, number])
            labels = [(number + 2 * k) % len(DEFECTS) for k in range(DEFECTS_PER_IMAGE[number % 3])]
            fabric = FABRICS[number // len(DEFECTS_PER_IMAGE) % len(FABRICS)]
            cloth = photograph(HEIGHT, WIDTH, labels, rng, fabric, FAINT_SHARE)
            (folder / f"images/{number:04d}.jpg").write_bytes(images.encode(cloth.pixels, ".jpg"))
            (folder / f"masks/{number:04d}.png").write_bytes(images.encode(cloth.filled_mask()))
        (folder / NAMES).write_text("".join(f"{name}\n" for name in DEFECTS))
        (folder / SYNTHETIC_MARK).write_text(
            "Generated cloth. Its scores say nothing of real cloth.\n"
        )
    note(f"sample: {count} images of synthetic cloth")


def sample_roll(out: Path, frames: int, seed: int) -> None:
    """Write the frames of a roll, and `truth.csv` with its defects in pixels."""
    roll = SyntheticRoll(frames, ROLL_WIDTH, HEIGHT, seed)
    with output_folder(out, "sample") as folder:
        for number in range(frames):
            (folder / f"frame{number + 1}.jpg").write_bytes(
                images.encode(roll.frame(number), ".jpg")
            )
        truth = ([flaw.name, *flaw.box.tolist()] for flaw in roll.flaws)
        (folder / "truth.csv").write_bytes(
            format_table([["label", "x1", "y1", "x2", "y2"], *truth])
        )
    note(f"sample: {frames} frames of a synthetic roll, with {len(roll.flaws)} defects")
