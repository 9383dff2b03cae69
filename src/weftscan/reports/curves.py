"""The comparison report's plots."""

import numpy as np
from matplotlib.axes import Axes

from weftscan.evaluation.scores import Curve
from weftscan.reports.figures import new_plot, plain


def plot_shares(title: str, x: str, y: str, curves: dict[str, Curve]) -> Axes:
    """Named curves of one share against another, such as precision against recall."""
    axes = new_plot(title, x, y)
    for name, curve in curves.items():
        axes.plot(*np.transpose(curve), label=plain(name), linewidth=1.6)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.legend(fontsize=8, loc="lower center")
    return axes


def plot_losses(curve: list[dict[str, float]]) -> Axes:
    """Each term of the loss over the steps of training."""
    axes = new_plot("Training loss", "step", "")
    for term in curve[0]:
        if term != "step":
            axes.plot([at["step"] for at in curve], [at[term] for at in curve], label=term)
    axes.set_ylim(0, 1.5 * curve[len(curve) // 10]["loss"])  # the first steps would dwarf the rest
    axes.legend(fontsize=8)
    return axes
