"""The measures of WNet's paper, section 3.2: of the heat map itself, image by image."""

import numpy as np

from weftscan.evaluation.rates import ratio
from weftscan.evaluation.scores import Measures
from weftscan.imaging.arrays import Floats

RATES = ("wnet_tpr", "wnet_fpr", "wnet_ppv", "wnet_npv", "wnet_mae")


def image_rates(heat: Floats, errors: Floats) -> Floats:
    """(images, RATES), with the heat map cut at a half. A rate of no pixels is 0.

    `heat` is (images, 2, levels): its histograms on good cloth and on defects.
    `errors` is each image's summed distance from the truth.
    """
    below, above = (half.sum(2).T for half in np.split(heat, 2, axis=2))
    (clean, missed), (false, found) = below, above
    parts = [found, false, found, clean, errors]
    wholes = [found + missed, false + clean, found + false, clean + missed, heat.sum((1, 2))]
    return np.asarray(np.divide(parts, np.maximum(wholes, 1)).T)


def measures(rates: Floats, weights: Floats) -> Measures:
    """The mean rates, and F. In the paper's tables F follows from the mean PPV and TPR."""
    means = {
        name: ratio(total, weights.sum())
        for name, total in zip(RATES, weights @ rates, strict=True)
    }
    tpr, ppv = means["wnet_tpr"], means["wnet_ppv"]
    if tpr is None or ppv is None:
        return {"wnet_f": None, **means}
    return {"wnet_f": ratio(2 * tpr * ppv, tpr + ppv) or 0.0, **means}
