"""One precision of a model: calibrated on validation, compared with another, and scored."""

from weftscan.common.errors import UserError
from weftscan.data.dataset import Dataset
from weftscan.data.sufficiency import has_enough_boxes
from weftscan.evaluation.calibration import (
    EVEN_ODDS,
    calibrate_mask,
    calibrate_score,
    gather_evidence,
)
from weftscan.evaluation.measures import Scorer
from weftscan.evaluation.predictions import SplitPredictions
from weftscan.evaluation.references import fit_references, learn_from_verdicts
from weftscan.evaluation.results import ImageResult, real_or_drawn
from weftscan.evaluation.reviews import learn_from_reviews
from weftscan.evaluation.scores import Measures, SplitScores
from weftscan.evaluation.scoring import score_split
from weftscan.evaluation.settings import EvaluateSettings
from weftscan.inference.anomaly.naming import Examples
from weftscan.inference.bundle import Thresholds
from weftscan.inference.detector import Detector

# Any rounding moves a defect or two across a limit, either way. If such noise could decide, like
# runs would ship in different precisions. So only a drop beyond both of these is a loss.
NOISE, NOISY_IMAGES = 0.05, 1.5
MEASURES_OF_FIT = ("tianchi", "mean_dice")


class CalibratedModel:
    """A detector with the thresholds that the validation images give it."""

    def __init__(self, detector: Detector, dataset: Dataset, settings: EvaluateSettings) -> None:
        self._dataset, self._settings = dataset, settings
        has_classes, records = has_enough_boxes(dataset), dataset.split("val")
        has_features = detector.bundle.preprocessing.gives_features
        senses = 2 if has_classes and has_features else 1
        budget = for_classes = settings.false_alarm_budget / senses
        if senses == 2 and detector.bundle.task.priors.from_reviews:
            # Naming a few kinds of defect must not raise the level at which the others are found.
            budget, for_classes = settings.false_alarm_budget, 0.0
        self.thresholds = Thresholds(score=EVEN_ODDS, rule="", anomaly_budget=budget)
        rules = []
        if has_classes or not has_features:
            validation = SplitPredictions(detector, dataset, records)
        if has_classes:
            self.thresholds.score, rule = calibrate_score(validation.results, for_classes)
            rules.append(rule)
        self.detector = detector.with_bundle(
            detector.bundle.model_copy(update={"thresholds": self.thresholds})
        )
        if has_features:
            self._fit_references(budget, keep_all_styles=has_classes)
            validation = SplitPredictions(self.detector, dataset, records)
            rules.append(f"each style's level for unknown defects is set to flag {100 * budget:g}%")
        self.thresholds.rule = "; ".join(rules)
        self.thresholds.mask = calibrate_mask(validation, self.thresholds.score)
        self.thresholds.evidence = gather_evidence(validation.results, dataset.info.labels)
        self.thresholds.evidence.estimated |= has_features  # the references have seen that cloth
        self._validation = validation.with_pixels(self.thresholds)

    def _fit_references(self, budget: float, keep_all_styles: bool) -> None:
        bundle = self.detector.bundle
        references = fit_references(self.detector, self._dataset, budget)
        if not keep_all_styles:  # with neither classes nor a reference, a style can't be judged
            if not references:
                raise UserError(
                    f"No good image in {self._dataset.folder} could be judged: all are too dark, "
                    "too bright or out of focus. See its data.html."
                )
            bundle.styles = {name: bundle.styles[name] for name in references}
        reviewed = learn_from_reviews(self.detector, self._dataset, references)
        filed = learn_from_verdicts(self.detector, self._dataset, references)
        self.thresholds.examples = Examples.joined(filed, reviewed)
        self.thresholds.references = references

    def loses_to(self, other: CalibratedModel) -> str:
        """The measures that are plainly lower than the other's on validation, in words."""
        names = ["found_ap", *(MEASURES_OF_FIT if has_enough_boxes(self._dataset) else ())]
        defective = sum(not result.record.is_good for result in real_or_drawn(self._validation))
        noise = max(NOISE, NOISY_IMAGES / max(defective, 1))
        # At one threshold, since a single false alarm can move each model's own a long way.
        ours, theirs = (model._measures_at(other.thresholds.score) for model in (self, other))
        drops = {name: (theirs.get(name) or 0) - (ours.get(name) or 0) for name in names}
        return ", ".join(f"{drop:.3f} of {n}" for n, drop in drops.items() if drop > noise)

    def score(self, seed: int) -> tuple[dict[str, SplitScores], list[ImageResult]]:
        """The scores of validation and test, and the results that they come from."""
        test = SplitPredictions(self.detector, self._dataset, self._dataset.split("test"))
        results = {"val": self._validation, "test": test.with_pixels(self.thresholds)}
        labels, threshold = self._dataset.info.labels, self.thresholds.score
        splits = {
            name: score_split(own, labels, threshold, self._settings, seed)
            for name, own in results.items()
            if own
        }
        return splits, results["val"] + results["test"]

    def _measures_at(self, threshold: float) -> Measures:
        results, labels = real_or_drawn(self._validation), self._dataset.info.labels
        return Scorer(results, labels, threshold, self._settings.match_iou).measures()
