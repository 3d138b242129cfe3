"""Rows that hold a measure of the kept concepts to at most d.

S is a set of d points. Where a measure has a teacher, `witness[c, S]` is 1 if concept c is taught
by its labels on S. A further example never hurts, so smaller witnesses need no variables.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import pyomo.environ as pyo

from teachopt.core.cube import cells, point_sets
from teachopt.models.parts import Model, add_rows, total

WITNESSES = {
    "td": "td_witness",
    "rtd": "rtd_witness",
    "nctd": "nctd_witness",
    "nctd+": "positive_witness",
}
"""Measure → the name of its teacher's variable."""


def vc_dimension(model: Model, points: int, most: int) -> None:
    """Any d + 1 points T miss a pattern p.

    keep[c] + misses[p, T] ≤ 1 for each c with the pattern p on T, and Σ_p misses[p, T] ≥ 1
    """
    patterns = {seen: cells(points, seen) for seen in point_sets(points, most + 1)}
    model.misses = pyo.Var(
        [(pattern, seen) for seen in patterns for pattern in patterns[seen]], domain=pyo.Binary
    )
    missed = (
        model.keep[concept] + model.misses[concept & seen, seen] <= 1
        for seen in patterns
        for concept in model.keep
    )
    add_rows(model, "missed", missed)
    some = (total(model.misses[p, seen] for p in patterns[seen]) >= 1 for seen in patterns)
    add_rows(model, "not_shattered", some)


def classical(model: Model, points: int, most: int) -> None:
    """No other kept concept fits a witness (Goldman and Kearns, 1995).

    keep[c] + Σ witness[e, S] ≤ 1 for each c and S, over the e ≠ c that agree with c on S
    """
    witness = _non_clashing_teacher(model, "td", points, most)
    alone = (
        model.keep[concept] + total(witness[other, seen] for other in cell if other != concept) <= 1
        for seen in point_sets(points, most)
        for cell in cells(points, seen).values()
        for concept in cell
    )
    add_rows(model, "alone", alone)


def recursive(model: Model, points: int, most: int) -> None:
    """A kept concept e that fits the witness of c is set aside at an earlier stage.

    stage[c] − stage[e] ≥ 1 − 2ⁿ·(2 − keep[e] − Σ witness[c, S]), over the S where they agree
    """
    witness = _non_clashing_teacher(model, "rtd", points, most)
    count, sets = 2**points, point_sets(points, most)
    model.stage = pyo.Var(range(count), domain=pyo.Integers, bounds=(0, count - 1))

    def in_order() -> Iterator[Any]:
        for concept in range(count):
            for other in range(count):
                fitted = [witness[concept, s] for s in sets if not (concept ^ other) & s]
                if fitted and other != concept:
                    slack = count * (2 - total([model.keep[other], *fitted]))
                    yield model.stage[concept] - model.stage[other] + slack >= 1

    add_rows(model, "in_order", in_order())


def non_clashing(model: Model, points: int, most: int) -> None:
    _non_clashing_teacher(model, "nctd", points, most)


def positive_non_clashing(model: Model, points: int, most: int) -> None:
    _non_clashing_teacher(model, "nctd+", points, most)


def _non_clashing_teacher(model: Model, measure: str, points: int, most: int) -> pyo.Var:
    """Two concepts clash if they agree on the points U of both their witnesses.

    Σ_S witness[c, S] = keep[c] for each c
    Σ witness[c, S] ≤ 1 for each set U and pattern on it, over those c and S ⊆ U

    The teachers of `td` and `rtd` have no clash either, and these rows tighten their models.
    """
    name, positive = WITNESSES[measure], measure.endswith("+")
    choices = _choices(points, most, positive=positive)
    witness = pyo.Var([(c, seen) for c in choices for seen in choices[c]], domain=pyo.Binary)
    model.add_component(name, witness)
    one_each = (total(witness[c, s] for s in choices[c]) == model.keep[c] for c in choices)
    add_rows(model, f"one_{name}", one_each)
    add_rows(model, f"no_clash_of_{name}", _cliques(witness, points, most, positive))
    return witness


def _cliques(witness: pyo.Var, points: int, most: int, positive: bool) -> Iterator[Any]:
    showing = defaultdict(list)
    for (concept, seen), variable in witness.items():
        showing[seen].append((concept, variable))
    # Sets of 2d points would do. Those of 2d + 1 halve the time to prove M(5, 2).
    for union in (union for union in range(2**points) if union.bit_count() <= 2 * most + 1):
        by_pattern = defaultdict(list)
        for seen in (seen for seen in showing if seen & union == seen):
            for concept, variable in showing[seen]:
                by_pattern[concept & union].append(variable)
        # A concept holds every point of a positive witness that it fits.
        cliques = [by_pattern[union]] if positive else by_pattern.values()
        yield from (total(clique) <= 1 for clique in cliques if len(clique) > 1)


def _choices(points: int, most: int, *, positive: bool) -> dict[int, list[int]]:
    """Each concept → the sets of points that it may show."""
    sets = point_sets(points, most)
    if not positive:
        return dict.fromkeys(range(2**points), sets)
    # A concept with fewer points shows them all.
    return {c: [seen for seen in sets if seen & c == seen] or [c] for c in range(2**points)}


AT_MOST: dict[str, Callable[[Model, int, int], None]] = {
    "vcd": vc_dimension,
    "td": classical,
    "rtd": recursive,
    "nctd": non_clashing,
    "nctd+": positive_non_clashing,
}
