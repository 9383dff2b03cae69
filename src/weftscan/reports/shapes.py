"""The `cluster` step's plot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, ScalarFormatter

from weftscan.data.arrays import Floats
from weftscan.priors.priors import Priors
from weftscan.reports.figures import new_plot, plain


def plot_shapes(sizes: dict[str, Floats], priors: Priors) -> Axes:
    title = f"Training boxes (dots) and windows (squares); working scale {priors.scale:g}"
    axes = new_plot(title, "width, px", "height, px", (7, 5.5))
    for number, (name, own) in enumerate(sizes.items()):
        label = f"{plain(name)}: mean IoU {priors.window_match[name]:.2f}"
        axes.scatter(own[:, 0], own[:, 1], s=9, alpha=0.45, color=f"C{number}", linewidths=0)
        x, y = np.array(priors.windows[name]).T
        axes.scatter(x, y, s=70, marker="s", color=f"C{number}", edgecolors="k", label=label)
    axes.set(xscale="log", yscale="log")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ScalarFormatter())
        axis.set_minor_formatter(NullFormatter())
    axes.legend(fontsize=9)
    return axes
