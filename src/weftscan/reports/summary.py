"""What an engineer needs to know of a model, in sentences."""

from collections import Counter

from weftscan.data.dataset import UNKNOWN, Dataset, class_counts
from weftscan.evaluation.good_cloth import ENOUGH_TO_CALIBRATE, ENOUGH_TO_REPORT
from weftscan.evaluation.rates import Rate
from weftscan.evaluation.scores import Scores, SplitScores
from weftscan.reports.wording import SPLIT_NAMES

# The 95% intervals within which a rate is worth acting on.
WIDEST_FOR_DEFECTS, WIDEST_FOR_GOOD = 0.2, 0.05
FEW_EXAMPLES = 30  # of a class in training
WEAK = 0.8  # a class or style of which less than this share is found needs work
MOST_NAMED = 3  # classes or styles in one sentence


def in_words(scores: Scores) -> list[str]:
    """How many defects it finds, how often it flags good cloth, and how sure those figures are."""
    name, split = _most_honest(scores)
    sentences = [_on_defects(split, SPLIT_NAMES[name]), _on_good_cloth(split)]
    if named := split.rates.get("folder_named"):
        sentences.append(f"It names the class of the image's folder in {_share(named)}.")
    if unjudged := split.rates.get("not_judged"):
        sentences.append(
            f"It could not judge {unjudged.k} of the {unjudged.n} images. Those count as flagged, "
            "and their defects as missed."
        )
    return [*sentences, _on_evidence(split)]


def advice(scores: Scores, dataset: Dataset) -> list[str]:
    """The data that would help most, the most useful first."""
    _, split = _most_honest(scores)
    good = sum(record.is_good and not record.presumed for record in dataset.split("val"))
    wishes = []
    if split.drawn:
        wishes.append(
            "Images of real defects, in a folder named “defective”. They need no boxes, and a few "
            "dozen would show what the model finds."
        )
    if "presumed" in split.good_cloth:
        wishes.append(
            "A look at the suspects below. Move the real defects to a “defective” folder."
        )
    elif good < ENOUGH_TO_REPORT:
        wishes.append(_more_good_images(good))
    if weak := _weakest({n: (m["found"], m["defects"]) for n, m in _classes(scores).items()}):
        wishes.append(f"More examples of the classes that it misses most: {weak}.")
    if len(split.per_style) > 1:
        wishes += _wishes_by_style(split)
    if scores.taught_boxes and (rare := _rare_classes(dataset)):
        wishes.append(f"More boxes for the classes that have few to learn from: {rare}.")
    if not scores.taught_boxes and not split.drawn:
        wishes.append("Boxes around the defects, which teach it their names and their extent.")
    if ENOUGH_TO_REPORT <= good < ENOUGH_TO_CALIBRATE:
        wishes.append(_more_good_images(good))
    return wishes or ["The images on which it errs at the line, with their labels corrected."]


def _most_honest(scores: Scores) -> tuple[str, SplitScores]:
    """The test split if it has defects, as it chose nothing; or else validation."""
    test = scores.splits.get("test")
    name = "test" if test and test.rates.get("defective_flagged") else "val"
    return name, scores.splits[name]


def _on_defects(split: SplitScores, images: str) -> str:
    if found := split.rates.get("defects_found"):
        defects = "defects drawn on good cloth" if split.drawn else "defects"
        return f"In the {images} images it finds {_share(found, defects)}."
    if flagged := split.rates.get("defective_flagged"):
        return f"It flags {_share(flagged, f'defective {images} images')}."
    return f"The {images} images have no defects, so what it finds is unknown."


def _on_good_cloth(split: SplitScores) -> str:
    flagged = split.rates.get("good_flagged")
    if flagged is None:
        return "How often it flags good cloth is unknown, as none of the cloth is known to be good."
    if not split.estimated:
        return f"It flags {_share(flagged, 'good images')}."
    sources = {
        "labelled": "labelled good",
        "presumed": "presumed good",
        "surround": "with their defects patched over",
    }
    images = " and ".join(f"{n} {sources[source]}" for source, n in split.good_cloth.items())
    return (
        f"It flags an estimated {flagged.k / flagged.n:.0%} of good images: {flagged.k} of "
        f"{images}. Some of those may hold defects that nobody labelled."
    )


def _on_evidence(split: SplitScores) -> str:
    found = split.rates.get("defects_found") or split.rates.get("defective_flagged")
    flagged = split.rates.get("good_flagged")
    ranges, doubts = [], []
    if found:
        ranges.append(f"finds {found.low:.0%} to {found.high:.0%} of such defects")
    if flagged:
        ranges.append(f"flags {flagged.low:.0%} to {flagged.high:.0%} of such good images")
    if split.drawn or not found:
        doubts.append("no real defect was tried")
    elif found.high - found.low > WIDEST_FOR_DEFECTS:
        doubts.append("there are too few defects")
    if split.estimated or not flagged or flagged.high - flagged.low > WIDEST_FOR_GOOD:
        doubts.append("too few images are labelled good")
    verdict = "That is enough evidence to go by."
    if doubts:
        verdict = f"That is not yet enough evidence, as {' and '.join(doubts)}."
    return f"{verdict} With 95% confidence it {', and '.join(ranges)}." if ranges else verdict


def _share(rate: Rate, of_what: str = "images") -> str:
    return f"{rate.k} of {rate.n} {of_what} ({rate.k / rate.n:.0%})"


def _more_good_images(count: int) -> str:
    return (
        f"More good images, in a folder named “good”. Validation has {count or 'none'}, and it "
        f"takes {ENOUGH_TO_CALIBRATE} there to set the threshold well."
    )


def _wishes_by_style(split: SplitScores) -> list[str]:
    """Images of the styles that do worst, and defects of those that have only drawn ones."""
    alike = {name: own for name, own in split.per_style.items() if own.drawn == split.drawn}
    found = {name: own.rates.get("defects_found") for name, own in alike.items()}
    wishes = []
    if weak := _weakest({name: (rate.k, rate.n) for name, rate in found.items() if rate}):
        defects = "drawn defects" if split.drawn else "defects"
        wishes.append(f"More images of the styles on which it misses most {defects}: {weak}.")
    if untried := [name for name, own in split.per_style.items() if own.drawn and not split.drawn]:
        names = ", ".join(untried)
        wishes.append(f"Real defects of the styles that were tested on drawn ones only: {names}.")
    return wishes


def _classes(scores: Scores) -> dict[str, Counter[str]]:
    """Each class's defects, and how many were found, over the splits that have real ones."""
    totals: dict[str, Counter[str]] = {}
    for split in scores.splits.values():
        for name, measures in split.per_class.items():
            if name != UNKNOWN and "found" in measures:
                counts = {key: int(measures[key] or 0) for key in ("found", "defects")}
                totals.setdefault(name, Counter()).update(counts)
    return totals


def _weakest(counts: dict[str, tuple[int, int]]) -> str:
    """Of some counts of defects found and labelled, those that are low, in words."""
    weak = [
        (found / total, f"{name} ({found} of {total} found)")
        for name, (found, total) in counts.items()
        if found < WEAK * total
    ]
    return ", ".join(words for _, words in sorted(weak)[:MOST_NAMED])


def _rare_classes(dataset: Dataset) -> str:
    boxes = class_counts(dataset.split("train"))
    counts = sorted((boxes[label], name) for label, name in enumerate(dataset.info.classes))
    return ", ".join(f"{name} ({n})" for n, name in counts[:MOST_NAMED] if n < FEW_EXAMPLES)
