"""The gate's search for a part of the cloth, such as a style, on which the challenger is worse."""

from collections import Counter
from collections.abc import Iterable, Set
from dataclasses import dataclass

from scipy.stats import binom

from weftscan.evaluation.good_cloth import good_cloth, is_over_budget
from weftscan.evaluation.matching import defect_scores
from weftscan.evaluation.results import ImageResult, by_style, has_drawn
from weftscan.evaluation.settings import GateSettings
from weftscan.evaluation.verdict import Check


@dataclass(frozen=True)
class ModelResults:
    """One model's results on some images, at its own threshold."""

    results: list[ImageResult]
    threshold: float

    def on(self, part: list[ImageResult]) -> ModelResults:
        """The same on the images of `part` alone."""
        names = {result.record.name for result in part}
        return ModelResults([r for r in self.results if r.record.name in names], self.threshold)

    @property
    def knows_the_cloth(self) -> bool:
        """Whether it could judge at least half of the images."""
        return 2 * sum(result.problem is None for result in self.results) >= len(self.results)

    def defects_found(self) -> Counter[str]:
        """The defects found in each group of images, as copies rise and fall together."""
        found: Counter[str] = Counter()
        for result in self.results:
            found[result.unit] += int((defect_scores(result) >= self.threshold).sum())
        return found

    def good_flagged(self) -> Counter[str]:
        """The good images flagged in each group."""
        cloth = good_cloth(self.results)
        return Counter(piece.record.group for piece in cloth if piece.is_flagged(self.threshold))


def new_styles(challenger: ModelResults, champion: ModelResults) -> list[str]:
    """The styles that only the challenger can judge."""
    return [
        style
        for style, part in by_style(challenger.results).items()
        if challenger.on(part).knows_the_cloth and not champion.on(part).knows_the_cloth
    ]


def no_part_is_worse(
    challenger: ModelResults,
    champion: ModelResults,
    champions_tests: Set[str],
    settings: GateSettings,
) -> Check | None:
    """Compare the two on each style, and on the champion's own test images.

    None where those are all just the whole of the images, which the other checks cover.
    """
    results, parts = challenger.results, {}
    styles = by_style(results)
    if len(styles) > 1 or has_drawn(results):
        parts = {f"the style {style}": part for style, part in styles.items()}
    own = [result for result in results if result.record.sha256 in champions_tests]
    if 0 < len(own) < sum(not result.record.drawn for result in results):
        parts["the champion's own test images"] = own
    if not parts:
        return None
    # Each part is one more chance for noise to look like a loss.
    chance = (1 - settings.confidence) / len(parts)
    losses = [
        f"On {name}, {loss}."
        for name, part in parts.items()
        for loss in _losses(challenger.on(part), champion.on(part), chance, settings)
    ]
    if losses:
        return Check(passed=False, reason=" ".join(losses))
    return Check(passed=True, reason=f"It is not surely worse on any of: {', '.join(parts)}.")


def _losses(
    new: ModelResults, old: ModelResults, chance: float, settings: GateSettings
) -> Iterable[str]:
    """In words, each way in which `new` is worse by more than luck."""
    if not old.knows_the_cloth:
        return
    if not new.knows_the_cloth:
        yield "it can't judge most of the images, which the champion can"
        return
    for drawn, kind in ((False, "defects"), (True, "drawn defects")):
        part = [result for result in new.results if result.record.drawn == drawn]
        now, before = new.on(part).defects_found(), old.on(part).defects_found()
        labelled = sum(len(defect_scores(result)) for result in part)
        is_large = before.total() - now.total() > settings.recall_tolerance * labelled
        if is_large and surely_more(before, now, chance):
            yield f"{kind} found fell from {before.total()} to {now.total()} of {labelled}"
    cloth, now, before = good_cloth(new.results), new.good_flagged(), old.good_flagged()
    is_over = is_over_budget(cloth, new.threshold, settings.false_alarm_budget)
    if is_over and surely_more(now, before, chance):
        yield f"good images flagged rose from {before.total()} to {now.total()} of {len(cloth)}"


def surely_more(first: Counter[str], second: Counter[str], chance: float) -> bool:
    """The sign test: whether tossed coins would favour `first` this often less than by `chance`."""
    more, fewer = len(first - second), len(second - first)
    return bool(binom.sf(more - 1, more + fewer, 0.5) < chance)
