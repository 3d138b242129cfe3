"""A performance profile as SVG, which needs no plotting library."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import cycle

from teachopt.bench.scores import ratios

# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("none", "9 4", "2 4", "12 4 2 4", "5 5")
# In pixels: the edges of the plot, and the room for the legend below it.
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 730, 14, 294
_WIDTH, _LEGEND_TOP, _LEGEND_LINE = 760, 356, 20
_MOST_TICKS = 10


def profile_svg(times: Mapping[str, Mapping[str, float]]) -> str:
    """From contestant → problem → seconds, which are infinite where it was not solved."""
    factors = ratios(times)
    finite = [factor for own in factors.values() for factor in own if math.isfinite(factor)]
    doublings = math.floor(math.log2(max(finite, default=1))) + 1
    parts = list(_axes(doublings))
    styles = zip(factors.items(), cycle(_COLOURS), cycle(_DASHES))
    for place, ((name, own), colour, dashes) in enumerate(styles):
        pen = f'fill="none" stroke="{colour}" stroke-width="2.5" stroke-dasharray="{dashes}"'
        y = _LEGEND_TOP + place * _LEGEND_LINE
        parts.append(f'<path d="{_steps(own, doublings)}" {pen}/>')
        parts.append(f'<path d="M{_LEFT} {y - 4}h36" {pen}/>')
        parts.append(_text(_LEFT + 44, y, name, "start"))
    height = _LEGEND_TOP + len(factors) * _LEGEND_LINE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
        f'width="{_WIDTH}" role="img" font-family="sans-serif" font-size="13">'
        '<title>Performance profile</title><rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts)
        + "</svg>\n"
    )


def _x(factor: float, doublings: int) -> float:
    return round(_LEFT + (_RIGHT - _LEFT) * math.log2(factor) / doublings, 1)


def _y(share: float) -> float:
    return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)


def _steps(factors: Sequence[float], doublings: int) -> str:
    def height(factor: float) -> float:
        return _y(sum(own <= factor for own in factors) / len(factors))

    rises = sorted({factor for factor in factors if 1 < factor < math.inf})
    steps = "".join(f"H{_x(factor, doublings)}V{height(factor)}" for factor in rises)
    return f"M{_LEFT} {height(1)}{steps}H{_RIGHT}"


def _axes(doublings: int) -> Iterator[str]:
    for share in (0, 0.25, 0.5, 0.75, 1):
        yield f'<path d="M{_LEFT} {_y(share)}H{_RIGHT}" stroke="#ddd"/>'
        yield _text(_LEFT - 8, _y(share) + 4, f"{share:.0%}", "end")
    for power in range(0, doublings + 1, math.ceil(doublings / _MOST_TICKS)):
        x = _x(2**power, doublings)
        yield f'<path d="M{x} {_TOP}V{_BOTTOM}" stroke="#ddd"/>'
        yield _text(x, _BOTTOM + 18, f"{2**power:,}")
    yield _text((_LEFT + _RIGHT) / 2, _BOTTOM + 40, "within this factor of the fastest")
    yield f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 14, "problems solved")}</g>'


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'
