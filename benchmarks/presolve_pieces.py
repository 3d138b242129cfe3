"""How to switch off each piece of presolve, by patching. The product has no such switches."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import numpy as np

from teachopt.classes.question import TRIVIAL
from teachopt.classes.samples import Finding
from teachopt.geometry.lp import Membership
from teachopt.solvers.run import Run

Patches = dict[str, object]
"""A dotted name below `teachopt`, and what stands in for it."""

_ALL = 10**12


def giving(value: object) -> Callable[..., object]:
    return lambda *args, **keywords: value


def unpresolved(name: str) -> Patches:
    """The function acts as with `presolve=False`, and the rest of the call does not."""
    function = resolve_name(f"teachopt.{name}")

    def stand_in(*args: Any) -> object:
        run = next(one for one in (*args, getattr(args[0], "run", None)) if isinstance(one, Run))
        run.presolve = False
        try:
            return function(*args)
        finally:
            run.presolve = True

    return {name: stand_in}


def with_every_row(cone: Any, alive: Any, interior: Any, start: Any, run: Run) -> Membership:
    return Membership(cone, alive, interior, np.flatnonzero(alive), run)


def whole_concept(view: Any, rivals: int) -> tuple[int, ...]:
    """In place of a greedy sample: every example that rules a rival out."""
    return tuple(e for e, fitting in enumerate(view.fitting) if rivals & ~fitting)


def first_inseparable(view: Any, rivals: int) -> Finding:
    rival = view.inseparable(rivals)
    return Finding(None, 0) if rival is None else Finding(None, np.inf, core=1 << rival)


NOTHING = giving(None)
SWITCHES: dict[str, Patches] = {
    "Least-squares weight": {"geometry.rays._guess_by_projection": NOTHING},
    "Sparse weight by descent": {
        "geometry.rays.weight_by_descent": lambda rows, _: np.zeros(rows.shape[1])
    },
    "Realizability LP on a sample of rows": {"geometry.lp._LEAST_BATCH": _ALL},
    "Lone signs": {"geometry.rays.alone_in_sign": lambda cone, _: np.zeros(len(cone), bool)},
    "Dependent columns": {
        "geometry.rays.without_dependent_columns": lambda cone, w: (cone, w, np.arange(cone.width))
    },
    "Coarse hulls": {"geometry.presolve.hull._thin_by_coarse_hulls": NOTHING},
    "Qhull": {"geometry.presolve.hull._MOST_POINTS": {}},
    "Polygon check": {"geometry.presolve.hull.convex_polygon": giving(False)},
    "Douglas-Rachford steps": {"geometry.presolve.nearest._test_against_rays": giving({})},
    "Projection": {"geometry.presolve.nearest._project": giving({})},
    "Wide sparse rays": {"geometry.rays.prove_sparse_rays": NOTHING},
    "Ray LP grown from the known rays": {"geometry.rays.Membership": with_every_row},
    "Cover LP before the integer model": {"geometry.cover._Search.solve_lp": NOTHING},
    "Implication by projection": {"policies.implication.Implication._by_projection": NOTHING},
    "Implication's shared supports": {"policies.implication.Implication._held_by": giving(0)},
    "Mending a hitting set": {"policies.targets.mended": NOTHING},
    "Counting bound, budget": {"policies.budget.Scores.counted_bound": giving(_ALL)},
    "Swaps under a budget": {"policies.budget.BudgetSearch._swap": NOTHING},
    "Policy iteration": unpresolved("adapters.mdp.optimal_actions"),
    "First of the tied actions": unpresolved("adapters.mdp.realizable_policy"),
    "Line searches among conflicts": {
        "policies.repair._MOST_LINE_SEARCHES": 0,
        "policies.repair._FEWEST_LINE_SEARCHES": 0,
    },
    "Enumeration of samples": {"classes.samples.View.enumerate": NOTHING},
    "Greedy samples": {"classes.samples.View.greedy": whole_concept},
    "Packing of rivals": {"classes.samples.View.packing": first_inseparable},
    "Enumeration of shattered sets": {
        "classes.vc._by_enumeration": resolve_name("teachopt.classes.vc._by_model")
    },
    "Counting bound, matching": {
        "classes.matching.counting_bound": lambda question: (question.least, TRIVIAL)
    },
    "Augmenting paths": {
        "classes.matching._by_augmenting_paths": lambda question, _, answer: resolve_name(
            "teachopt.classes.matching._by_model"
        )(question, None, answer)
    },
    "Counting bound, `nctd`": {"classes.clash_bounds._by_labelled_samples": NOTHING},
    "Counting bound, `nctd+`": {"classes.clash_bounds.counting_bound": giving((0, TRIVIAL))},
    "Subconcept bound": {"classes.clash_bounds._by_subconcepts": NOTHING},
    "Pair-weight bound": {"classes.non_clashing.raise_by_pair_weights": NOTHING},
    "Elimination of witnesses": {"classes.non_clashing.raise_by_elimination": NOTHING},
    "Non-clashing local search": {"classes.non_clashing._descend": NOTHING},
    "Nearest pairs first": {"classes.non_clashing._FIRST_PAIRS": _ALL},
    "Table of labellings": {"classes.extended.MOST_ELEMENTS": 0},
    "Depth of a decision tree": {"classes.extended._tree_depth": lambda m, _: m.shape[1]},
    "Flow on a graph": {
        "classes.teaching_size.MatchingSearch.by_flow": lambda search: search.by_model()
    },
    "Folded models": {"extremal.search.search_folds": NOTHING},
    "Search on fewer points": {"extremal.search._Searcher._has_recurrence": False},
    "Census by bits": {"extremal.census.BITWISE": {}},
    "Small multisets": {"probabilistic.given.small_multisets": giving(())},
}
