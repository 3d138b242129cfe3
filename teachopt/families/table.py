"""The families by name, as the command line and the library's recipes spell them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from teachopt.classes.concept_class import ConceptClass, require_class_within
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import InputError
from teachopt.families import classes
from teachopt.families.policies import diamonds, maze, polygon_tower
from teachopt.lessons.linear_instance import LinearInstance

_WHOLE_NUMBER = re.compile(r"-?\d{1,30}")


@dataclass(frozen=True)
class Family:
    """`make` takes a whole number for each of the `parameters`, which commas separate."""

    parameters: str
    summary: str
    make: Callable[..., LinearInstance | ConceptClass]


def _cycle_balls(n: int) -> ConceptClass:
    import networkx as nx

    whole_number(n, "the length of the cycle", least=3)
    radii = n // 2
    require_class_within(n * radii, n)
    return classes.balls(nx.cycle_graph(n))


FAMILIES = {
    "diamonds": Family("N", "policy: pick the diamond with most edges from N slots", diamonds),
    "maze": Family("N", "policy: an N x N grid, local features", maze),
    "maze-global": Family(
        "N", "policy: an N x N grid, global features", partial(maze, features="global")
    ),
    "tower": Family("N", "policy: regular polygons with 2 to N sides", polygon_tower),
    "powerset": Family("N", "class: every subset of N elements", classes.powerset),
    "singletons": Family("N", "class: each of N elements alone", classes.singletons),
    "singletons-empty": Family(
        "N", "class: the same, and the empty set", partial(classes.singletons, empty=True)
    ),
    "thresholds": Family("N", "class: the prefixes of N points", classes.thresholds),
    "intervals": Family(
        "N", "class: the intervals of N points, and the empty set", classes.intervals
    ),
    "monomials": Family("N", "class: conjunctions over N variables", classes.monomials),
    "parities": Family("N", "class: parities over N variables", classes.parities),
    "warmuth": Family("", "class: Warmuth's ten concepts", classes.warmuth),
    "balls-cycle": Family("N", "class: the balls of a cycle with N nodes", _cycle_balls),
    "tournament": Family("N", "class: who beats each of N players, at random", classes.tournament),
    "coins": Family("N", "class: N concepts that all hold H and T", classes.coins),
    "code": Family("CODE,N", "class: a row of the census on N points", classes.from_code),
    "random": Family(
        "M,N,SEED",
        "class: the distinct ones among M random concepts over N elements",
        lambda m, n, seed: classes.random_class(m, n, seed=seed),
    ),
}


def make_family(source: str) -> LinearInstance | ConceptClass:
    """From a name with its sizes, such as "maze:5"."""
    name, _, after_colon = source.partition(":")
    family = FAMILIES[one_of(name, FAMILIES, "family")]
    sizes = after_colon.split(",") if after_colon else []
    parameters = family.parameters.split(",") if family.parameters else []
    if len(sizes) != len(parameters) or not all(map(_WHOLE_NUMBER.fullmatch, sizes)):
        raise InputError(f"{source}: write {usage(name)}, with whole numbers")
    return family.make(*map(int, sizes))


def usage(name: str) -> str:
    return f"{name}:{FAMILIES[name].parameters}".rstrip(":")
