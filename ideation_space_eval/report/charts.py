"""Charts as inline SVG. Names stay in the page around them, so Matplotlib typesets no user's text."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib
import matplotlib.style
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ideation_space_eval.workspace.files import digest

COLOURS = ("#0b6bcb", "#e07b00", "#12936f", "#b5479a", "#6f52c9")
GREY, MUTED = "#b9c0ca", "#5b6472"
STYLE = {
    "svg.fonttype": "none",
    "font.size": 10,
    "axes.edgecolor": GREY,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "grid.color": "#eceff3",
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}
MAX_TICKS = 8


def recall_curves(ks: Sequence[int], curves: Sequence[Sequence[float]], colours: Sequence[str]) -> Markup:
    """The line of the nth system has the class `system-n`, by which the page highlights it."""
    with _axes((4.4, 3.5), (0.15, 0.14, 0.82, 0.83), digest(ks, curves)) as axes:
        for place, (curve, colour) in enumerate(zip(curves, colours, strict=True)):
            width, layer = (1, 2) if colour == GREY else (2, 3 + 1 / (place + 1))
            axes.plot(
                ks, curve, "o-", color=colour, lw=width, ms=2 * width, zorder=layer, gid=f"system-{place}"
            )
        axes.set(xscale="log", xlabel="K, the number of papers returned", ylabel="Recall@K", ylim=(0, None))
        axes.minorticks_off()
        axes.set_xticks(ticks := _spread(ks), map(str, ticks))
        return _svg(axes)


def scatter(scores: Sequence[float], ratings: Sequence[float]) -> Markup:
    with _axes((3.2, 2.6), (0.18, 0.18, 0.78, 0.79), digest(scores, ratings)) as axes:
        opacity = 0.7 if len(scores) < 100 else 0.3
        axes.plot(scores, ratings, "o", color=COLOURS[0], ms=4, mew=0, alpha=opacity)
        axes.set(xlabel="Predicted novelty", ylabel="Mean rating")
        axes.locator_params(nbins=4)
        return _svg(axes)


def heat(value: float, best: float) -> str:
    """The CSS of a heat map's cell. The map is a table, so that it can be read aloud and copied."""
    # Not from the worst to the best, which would make the smallest gap look like the largest.
    share = max(2 * value / best - 1, 0) if best else 0
    return f"background: {to_hex(matplotlib.colormaps['Blues'](0.03 + 0.55 * share))}"


def _spread(ks: Sequence[int]) -> list[int]:
    """The depths whose labels have room on a logarithmic axis: 9 gives way to 10."""
    room = (ks[-1] / ks[0]) ** (1 / MAX_TICKS)
    kept = [ks[-1]]
    for k in reversed(ks[:-1]):
        if kept[-1] / k >= room:
            kept.append(k)
    return kept


@contextmanager
def _axes(inches: tuple[float, float], box: tuple[float, float, float, float], salt: str) -> Iterator[Axes]:
    # The salt makes ids the same on every run, yet distinct among the charts of one page.
    with matplotlib.style.context(["default", STYLE | {"svg.hashsalt": salt}]):
        yield Figure(figsize=inches).add_axes(box)


def _svg(axes: Axes) -> Markup:
    text = io.StringIO()
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure = axes.get_figure(root=True)
    assert figure
    figure.savefig(text, format="svg", transparent=True, metadata=no_metadata)
    svg = text.getvalue()
    svg = re.sub(r' id="[\w.]+_\d+"| xmlns(:\w+)?="[^"]*"|\n *(?=<)', "", svg[svg.index("<svg") :])
    return Markup(svg.replace(' id="system-', ' class="system-'))
