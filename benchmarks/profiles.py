"""Performance profiles (Dolan and Moré, 2002): how often each is within a factor of the fastest."""

import math
from collections.abc import Sequence

import numpy as np
from measuring import Row, Timing

_CONTESTS = {"peers": "teachopt and its peers", "solvers": "Solvers, without presolve"}


def factors(rows: Sequence[Row], contest: str) -> dict[str, np.ndarray]:
    """Each contestant's time over the fastest, for each work. Infinite where it did not finish.

    Every work has peers of its own, so the best of them stands for all.
    """
    times: dict[str, dict[str, float]] = {}

    def enter(name: str, work: str, timing: Timing) -> None:
        seconds, own = timing.seconds if timing.finished else math.inf, times.setdefault(name, {})
        own[work] = min(own.get(work, math.inf), seconds)

    for row in rows:
        if row.contest == contest:
            names = ("teachopt", "best peer") if contest == "peers" else ("highs", row.peer)
            for name, timing in zip(names, (row.ours, row.theirs), strict=True):
                enter(name, row.work, timing)
    if not times:
        return {}
    table = np.array([[own[work] for work in sorted(own)] for own in times.values()])
    fastest = table.min(axis=0)
    return dict(zip(times, table / np.where(np.isinf(fastest), 1, fastest), strict=True))


def draw(rows: Sequence[Row], path: str) -> bool:
    """Save a panel for each contest that the rows hold; False if they hold none."""
    from matplotlib.figure import Figure

    panels = {title: found for name, title in _CONTESTS.items() if (found := factors(rows, name))}
    if not panels:
        return False
    figure = Figure((5 * len(panels), 3.4), layout="constrained")
    for place, (title, contestants) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place)
        everything = np.concatenate(list(contestants.values()))
        end = 2 * everything[np.isfinite(everything)].max(initial=1)
        for (name, own), style in zip(contestants.items(), ("-", "--", "-.", ":"), strict=False):
            steps = np.unique([1, *own[np.isfinite(own)], end])
            shares = (own <= steps[:, None]).mean(axis=1)
            axes.step(steps, shares, style, where="post", label=name)
        axes.set(title=title, xscale="log", xlim=(1, end), ylim=(0, 1.03))
        axes.set(xlabel="within this factor of the fastest", ylabel=f"share of {len(own)} problems")
        axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)
    return True
