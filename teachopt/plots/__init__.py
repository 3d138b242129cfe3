"""Pictures of instances and answers. Each draws on `ax`, or on new axes, and returns them."""

from teachopt.plots.beliefs import posteriors
from teachopt.plots.cones import cone
from teachopt.plots.game_boards import boards
from teachopt.plots.lessons import budget_curve, coverage
from teachopt.plots.teachers import matching, witnesses

__all__ = ["boards", "budget_curve", "cone", "coverage", "matching", "posteriors", "witnesses"]
