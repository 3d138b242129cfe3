"""The search over classes as a complete Pyomo model, with its names explained."""

from collections.abc import Mapping

import numpy as np

from teachopt.classes.concept_class import ConceptClass
from teachopt.core.bits import members
from teachopt.core.cube import whole_cube
from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_SEARCH_POINTS, require_within
from teachopt.extremal.search import (
    HEREDITARY,
    checked_search,
    fewest_concepts,
    modelled_part,
    most_concepts,
    tested_part,
)
from teachopt.models import extremal as models
from teachopt.models.extremal import AT_LEAST, AT_MOST, WITNESSES, break_symmetry, read_kept
from teachopt.models.parts import Model, with_legend
from teachopt.solvers.formulation import Formulation


def extremal_class(
    cube: ConceptClass,
    *,
    at_most: Mapping[str, int] | None = None,
    at_least: Mapping[str, int] | None = None,
    size: str = "smallest",
    symmetric: bool = False,
) -> Model:
    """The model of `find_class`. A `symmetric` one lacks the rows that break the symmetry."""
    points = len(cube.domain)
    require_within(points, MAX_SEARCH_POINTS, "points in a search")
    if not np.array_equal(cube.matrix, whole_cube(points)):
        raise InputError(f"extremal-class chooses among all concepts; give it powerset:{points}")
    search = checked_search(points, at_most, at_least, size, sorted({*HEREDITARY, *AT_LEAST}))
    if tested := tested_part(search).limits_text():
        raise InputError(
            f"no model holds {tested}; it can hold {', '.join(AT_MOST)} to at most a value, and "
            f"{', '.join(AT_LEAST)} to at least one"
        )
    modelled = modelled_part(search)
    model = models.extremal_class(modelled, fewest_concepts(modelled), most_concepts(modelled))
    if not symmetric:
        break_symmetry(model, modelled, flips=search.may_flip)
    return _with_legend(model, cube)


def _with_legend(model: Model, cube: ConceptClass) -> Model:
    labels = cube.concepts

    def elements(points: int) -> str:
        return "{" + ", ".join(repr(cube.domain[point]) for point in members(points)) + "}"

    def witness(index: tuple[int, int]) -> str:
        return f"the witness of {labels[index[0]]!r} shows {elements(index[1])}"

    return with_legend(
        model,
        keep=lambda concept: f"the class has {labels[concept]!r}",
        misses=lambda index: f"no concept holds just {elements(index[0])} of {elements(index[1])}",
        shatters=lambda points: f"{elements(points)} is shattered",
        stage=lambda concept: f"when {labels[concept]!r} is set aside",
        hard=lambda concept: f"{labels[concept]!r} has no small teaching set",
        core=lambda concept: f"{labels[concept]!r} is in the subclass that is hard to teach",
        **dict.fromkeys(WITNESSES.values(), witness),
    )


FORMULATIONS = (
    Formulation(
        name="extremal-class",
        takes=ConceptClass,
        build=extremal_class,
        read=read_kept,
        question="The smallest or largest class within limits on its measures.",
    ),
)
