"""Instances from the literature, at any size."""

from teachopt.families.circles import from_set_cover, polygon_tower
from teachopt.families.diamond_boards import diamonds
from teachopt.families.grid_maze import maze

__all__ = ["diamonds", "from_set_cover", "maze", "polygon_tower"]
