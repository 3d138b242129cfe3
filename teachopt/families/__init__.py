"""Instances from the literature, at any size."""

from teachopt.families.classes import (
    balls,
    coins,
    from_code,
    intervals,
    monomials,
    parities,
    powerset,
    random_class,
    singletons,
    thresholds,
    tournament,
    warmuth,
)
from teachopt.families.policies import (
    diamonds,
    diamonds_in_chunks,
    from_set_cover,
    maze,
    polygon_tower,
)

__all__ = [
    "balls",
    "coins",
    "diamonds",
    "diamonds_in_chunks",
    "from_code",
    "from_set_cover",
    "intervals",
    "maze",
    "monomials",
    "parities",
    "polygon_tower",
    "powerset",
    "random_class",
    "singletons",
    "thresholds",
    "tournament",
    "warmuth",
]
