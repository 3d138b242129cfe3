"""Pictures of instances and answers. Each draws on `ax`, or on new axes, and returns them."""

from teachopt.plots.cones import cone
from teachopt.plots.game_boards import boards
from teachopt.plots.grids import grid
from teachopt.plots.lessons import agreement, budget_curve, coverage
from teachopt.plots.pools import pool
from teachopt.plots.teachers import matching, posteriors, witnesses

__all__ = [
    "agreement",
    "boards",
    "budget_curve",
    "cone",
    "coverage",
    "grid",
    "matching",
    "pool",
    "posteriors",
    "witnesses",
]
