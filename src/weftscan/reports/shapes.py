"""The `cluster` step's plot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, ScalarFormatter

from weftscan.imaging.arrays import Floats
from weftscan.priors.priors import Priors
from weftscan.reports.figures import new_plot, plain

COLOURS = 10  # with more classes than this, a colour stands for a group
MOST_DOTS = 2000  # of each colour


def plot_shapes(sizes: dict[str, Floats], priors: Priors) -> Axes:
    """The widths and heights of each class's boxes, with the windows and anchors fitted to them."""
    title = f"Boxes (dots), windows (squares) and anchors (crosses); working scale {priors.scale:g}"
    axes = new_plot(title, "width, px", "height, px", (8, 6))
    series = {plain(name): [name] for name in sizes}
    if len(sizes) > COLOURS:
        series = {
            f"group {n}: {len(names)} classes": names for n, names in enumerate(priors.groups, 1)
        }
    for number, (label, names) in enumerate(series.items()):
        colour, own = f"C{number}", np.vstack([sizes[name] for name in names])
        x, y = own[:: len(own) // MOST_DOTS + 1].T
        axes.scatter(x, y, s=9, alpha=0.45, color=colour, linewidths=0)
        x, y = np.vstack([priors.windows[name] for name in names]).T
        axes.scatter(x, y, s=40, marker="s", color=colour, edgecolors="k", label=label)
    stretch, roots = np.sqrt(priors.anchor_ratios), priors.anchor_sizes
    axes.scatter(
        np.outer(roots, 1 / stretch), np.outer(roots, stretch), s=50, marker="+", color="k"
    )
    axes.set(xscale="log", yscale="log")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ScalarFormatter())
        axis.set_minor_formatter(NullFormatter())
    axes.legend(fontsize=9)
    return axes
