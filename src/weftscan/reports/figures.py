"""The look that all plots share."""

import io
import warnings
from typing import cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Pages draw text with the browser's fonts, so a class name in Chinese needs none of matplotlib's.
warnings.filterwarnings("ignore", "Glyph .* missing from")


def new_plot(title: str, x: str, y: str, size: tuple[float, float] = (4.4, 3.4)) -> Axes:
    """Empty axes with a title and labels, in a figure of `size` inches."""
    axes = Figure(figsize=size, dpi=130, layout="constrained").subplots()
    axes.set(xlabel=x, ylabel=y)
    axes.set_title(title, loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    return axes


def plain(text: str) -> str:
    """Escape a user's text, which matplotlib would read as maths after `$` and hide after `_`."""
    escaped = text.replace("$", r"\$")
    return f"\u200b{escaped}" if text.startswith("_") else escaped


def render(axes: Axes, kind: str) -> bytes:
    """A plot as `png` or `svg`, the same bytes each time."""
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "weftscan"}):
        figure = cast(Figure, axes.figure)
        figure.savefig(content, format=kind, metadata={"Date": None})
    return content.getvalue()
