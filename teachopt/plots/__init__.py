"""Pictures of instances and answers. Each draws on `ax`, or on new axes, and returns them."""

from teachopt.plots.agreements import agreement
from teachopt.plots.beliefs import posteriors
from teachopt.plots.cones import cone
from teachopt.plots.game_boards import boards
from teachopt.plots.lessons import budget_curve, coverage
from teachopt.plots.pools import pool
from teachopt.plots.teachers import matching, witnesses

__all__ = [
    "agreement",
    "boards",
    "budget_curve",
    "cone",
    "coverage",
    "matching",
    "pool",
    "posteriors",
    "witnesses",
]
