"""A performance profile as SVG."""

import io
import math
from collections.abc import Mapping
from itertools import cycle

from teachopt.bench.scores import ratios

# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", ":", "-.")
# A name is plain text, whatever it contains.
_PLAIN_TEXT = {"svg.fonttype": "none", "text.parse_math": False, "text.usetex": False}


def profile_svg(times: Mapping[str, Mapping[str, float]]) -> str:
    """From contestant → problem → seconds, which are infinite where it was not solved."""
    import matplotlib
    from matplotlib.figure import Figure

    factors = ratios(times)
    finite = [factor for own in factors.values() for factor in own if math.isfinite(factor)]
    steps = sorted({1, *finite, 2 * max(finite, default=1)})
    picture = io.StringIO()
    with matplotlib.rc_context(_PLAIN_TEXT):
        figure = Figure(figsize=(7.5, 3.6))
        axes = figure.subplots()
        for (name, own), colour, dashes in zip(factors.items(), cycle(_COLOURS), cycle(_DASHES)):
            shares = [sum(factor <= step for factor in own) / len(own) for step in steps]
            axes.step(steps, shares, dashes, where="post", color=colour, linewidth=2, label=name)
        axes.set_xscale("log", base=2)
        axes.set(xlim=(1, steps[-1]), xlabel="within this factor of the fastest")
        axes.set(ylim=(-0.03, 1.03), ylabel="problems solved")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.grid(color="#dddddd")
        axes.legend(loc="upper left", bbox_to_anchor=(0, -0.17), frameon=False)
        figure.savefig(picture, format="svg", bbox_inches="tight", metadata={"Date": None})
    svg = picture.getvalue()
    return svg[svg.index("<svg") :]
