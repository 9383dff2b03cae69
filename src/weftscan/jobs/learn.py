"""`weftscan learn`: from a folder of good cloth to a model with its style, and its images kept."""

import random
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import list_files, shown
from weftscan.formats.names import in_good_folder, is_fault_name, is_filed_defective
from weftscan.imaging.images import is_image
from weftscan.inference.bundle import Bundle
from weftscan.inference.learning.lesson import Lesson, learn_style, require_teachable
from weftscan.inference.learning.screening import ENOUGH_IMAGES
from weftscan.jobs.learners import open_learner
from weftscan.loading.bundles import open_bundle, open_int8
from weftscan.loading.caches import user_cache
from weftscan.workspace.layout import Workspace


def learn(
    folder: Path, style: str, model: str, workspace: Workspace, replace: bool = False
) -> dict[str, Any]:
    """Add the style, or more images to it, and give the result. A refusal changes nothing."""
    given = _good_images(folder)
    with open_learner(model, workspace) as learner:
        bundle, kept = Bundle.load(learner.folder), learner.kept
        require_teachable(bundle)
        style = kept.name_for(style, list(bundle.styles))
        earlier = [] if replace else kept.of(style)
        if style in bundle.styles and not (earlier or replace):
            raise UserError(
                f"This model already has the style {style}, from images that are not in "
                f"{kept.root}. Choose another name, or learn it from these alone with --replace."
            )
        lesson = _learn_from(learner.folder, style, given, earlier)
        used = {own.image for own in lesson.used if isinstance(own.image, Path)}
        new = {image.relative_to(folder): image for image in given if image in used}
        if earlier:
            _require_same_cloth(lesson, bundle, bool(new), folder)

        # The images go first: if this is cut short, no style is left without its images.
        if not replace:
            kept.add(style, new)
        elif moved := kept.replace(style, new):
            note(f"The earlier images of {style} are now in {moved}.")
        outcome = learner.save(lesson.bundle, style)
    _advise(lesson)
    return {
        "style": style,
        **outcome,
        "images": len(lesson.used),
        "kept_in": shown(kept.root / style),
        "suspects": lesson.suspects,
        "left_out": [{"image": name, "reason": why} for name, why in lesson.left_out.items()],
        "resembles": lesson.resembles,
        "styles": list(lesson.bundle.styles),
    }


def _good_images(folder: Path) -> list[Path]:
    """The folder's images, without those that its own folders set apart from the good cloth."""
    if not folder.is_dir():
        fault = "is not a folder" if folder.exists() else "does not exist"
        raise UserError(f"{folder} {fault}. Give a folder of images of good cloth.")
    names = list(filter(is_image, list_files(folder)))
    good = list(filter(in_good_folder, names)) or [
        name
        for name in names
        if not (is_filed_defective(name) or any(map(is_fault_name, name.parent.parts)))
    ]
    if not good:
        raise UserError(f"{folder} holds no images of good cloth. Give a folder that does.")
    if len(good) < len(names):
        note(f"{len(names) - len(good)} images are passed over, as they are not filed as good.")
    return [folder / name for name in good]


def _learn_from(bundle: Path, style: str, given: list[Path], earlier: list[Path]) -> Lesson:
    """Learn from a fair sample, to which the new and the earlier images contribute alike."""
    shuffled = (random.Random(0).sample(images, len(images)) for images in (given, earlier))
    in_turn = filter(None, chain.from_iterable(zip_longest(*shuffled)))
    cache = user_cache() / "compiled"
    exact = open_bundle(bundle, "cpu", exact=True, cache=cache)
    detector = open_int8(bundle, cache) if Bundle.load(bundle).runs_int8 else exact
    return learn_style(detector, exact, style, {shown(image): image for image in in_turn})


def _require_same_cloth(lesson: Lesson, before: Bundle, has_new: bool, folder: Path) -> None:
    """Refuse to add to a style if either its new or its earlier images had to be left out."""
    style, old = lesson.bundle.styles[lesson.style], before.styles.get(lesson.style)
    if not has_new or (old and not style.resembles(old)):
        raise UserError(
            f"{folder} shows no cloth that looks like the style {lesson.style}. Choose another "
            "name, or learn it from these images alone with --replace."
        )


def _advise(lesson: Lesson) -> None:
    """Say what the user should know before relying on the style."""
    name, count = lesson.style, len(lesson.used)
    if lesson.suspects:
        note(
            f"{len(lesson.suspects)} of the {count} images may hold a defect. A few do no harm, "
            "but the next `run` takes them as good: delete any that are not from the kept images."
        )
    if lesson.resembles:
        note(
            f"This cloth also passes as {', '.join(lesson.resembles)}. Each image is judged by the "
            "style that it is nearest to, unless --style names one."
        )
    if count < ENOUGH_IMAGES / 2:
        note(
            f"{count} images leave a wide margin. With {ENOUGH_IMAGES}, fainter defects are found."
        )
    if lesson.bundle.styles[name].is_smooth:
        note(
            "No weave shows in these images, so such frames now count as smooth cloth. If the "
            "camera was out of focus, mend that and learn the style again with --replace."
        )
    if lesson.bundle.task.channels == 1 and not all(own.is_grey for own in lesson.used):
        note("This model sees in grey, so it misses faults of hue alone until the next `run`.")
