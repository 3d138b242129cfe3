"""Rows that hold a measure of the kept concepts to at least k, where 1 ≤ k ≤ n."""

from collections.abc import Callable

import pyomo.environ as pyo

from teachopt.core.cube import cells, point_sets
from teachopt.models.parts import Model, add_rows, total


def vc_dimension(model: Model, points: int, least: int) -> None:
    """Some k points T are shattered.

    shatters[T] ≤ Σ keep[c] for each pattern on T, over the c that have it, and Σ shatters[T] ≥ 1
    """
    sets = point_sets(points, least)
    model.shatters = pyo.Var(sets, domain=pyo.Binary)
    occurs = (
        model.shatters[seen] <= total(model.keep[concept] for concept in cell)
        for seen in sets
        for cell in cells(points, seen).values()
    )
    add_rows(model, "occurs", occurs)
    model.some_shattered = pyo.Constraint(expr=total(model.shatters.values()) >= 1)


def classical(model: Model, points: int, least: int) -> None:
    """Some kept concept is `hard`: no k − 1 examples single it out."""
    _never_alone(model, "td_rivals", _kept_part(model, "hard"), model.keep, points, least)


def easiest(model: Model, points: int, least: int) -> None:
    """No k − 1 examples single out any kept concept."""
    _never_alone(model, "td_min_rivals", model.keep, model.keep, points, least)


def recursive(model: Model, points: int, least: int) -> None:
    """In some subclass, the `core`, no k − 1 examples single out any concept."""
    core = _kept_part(model, "core")
    _never_alone(model, "rtd_rivals", core, core, points, least)


def _kept_part(model: Model, name: str) -> pyo.Var:
    """Some of the kept concepts, and at least one."""
    part = pyo.Var(list(model.keep), domain=pyo.Binary)
    model.add_component(name, part)
    add_rows(model, f"{name}_is_kept", (part[c] <= model.keep[c] for c in part))
    model.add_component(f"some_{name}", pyo.Constraint(expr=total(part.values()) >= 1))
    return part


def _never_alone(
    model: Model, name: str, own: pyo.Var, rival: pyo.Var, points: int, least: int
) -> None:
    """own[c] ≤ Σ rival[e] for each c and k − 1 points, over the e ≠ c that agree with c there."""
    rows = (
        own[concept] <= total(rival[other] for other in cell if other != concept)
        for seen in point_sets(points, least - 1)
        for cell in cells(points, seen).values()
        for concept in cell
    )
    add_rows(model, name, rows)


AT_LEAST: dict[str, Callable[[Model, int, int], None]] = {
    "vcd": vc_dimension,
    "td": classical,
    "td-min": easiest,
    "rtd": recursive,
}
