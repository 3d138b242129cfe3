"""The search over classes as a complete Pyomo model, with its names explained."""

from collections.abc import Mapping
from itertools import compress

import numpy as np

from teachopt.classes.concept_class import ConceptClass
from teachopt.core.cube import whole_cube
from teachopt.core.errors import InputError
from teachopt.core.labels import listed
from teachopt.core.limits import MAX_SEARCH_POINTS, require_within
from teachopt.extremal.search import (
    checked_search,
    fewest_concepts,
    may_induce,
    modelled_part,
    most_concepts,
    tested_part,
)
from teachopt.models import extremal as models
from teachopt.models.extremal import AT_LEAST, AT_MOST, WITNESSES, break_symmetry
from teachopt.models.legend import Axis, Meaning, with_legend
from teachopt.models.parts import Model
from teachopt.solvers.formulation import Formulation


def extremal_class(
    cube: ConceptClass,
    *,
    at_most: Mapping[str, int] | None = None,
    at_least: Mapping[str, int] | None = None,
    size: str = "smallest",
    symmetric: bool = False,
    inductive: bool = False,
    by_label: bool = False,
) -> Model:
    """The model of `find_class`. A `symmetric` one lacks the rows that break the symmetry.

    An `inductive` one assumes that no class on one point fewer is within its vcd and its rtd.
    """
    points = len(cube.domain)
    require_within(points, MAX_SEARCH_POINTS, "points in a search")
    if not np.array_equal(cube.matrix, whole_cube(points)):
        raise InputError(f"extremal-class chooses among all concepts; give it powerset:{points}")
    search = checked_search(points, at_most, at_least, size)
    if tested := tested_part(search).limits_text():
        raise InputError(
            f"the model cannot express {tested}; use find_class. The model's at_most takes "
            f"{', '.join(AT_MOST)}, and its at_least takes {', '.join(AT_LEAST)}"
        )
    modelled = modelled_part(search)
    concepts = Axis(cube.concepts, by_label)
    sizes = fewest_concepts(modelled), most_concepts(modelled)
    model = models.extremal_class(modelled, *sizes, concepts=concepts.indices())
    if inductive and (symmetric or not may_induce(search)):
        raise InputError(
            "inductive needs an upper limit on vcd, and a lower limit on rtd or td-min that is "
            "below the number of points. It cannot be used with a + measure or with symmetric=True"
        )
    if inductive:
        models.assume_none_on_fewer_points(model, modelled)
    elif not symmetric:
        break_symmetry(model, modelled, flips=search.may_flip)
    # A set of points has the index of the concept that holds just those points.
    held = [f"{{{listed(compress(cube.domain, row), points)}}}" for row in cube.matrix]
    elements = dict(zip(model.concepts, held, strict=True))
    witness = Meaning("the witness of {!r} shows {}", concepts, elements)
    return with_legend(
        model,
        keep=Meaning("the class has {!r}", concepts),
        misses=Meaning("no concept holds just {} of {}", elements, elements),
        shatters=Meaning("{} is shattered", elements),
        stage=Meaning("when {!r} is set aside", concepts),
        hard=Meaning("{!r} has no small teaching set", concepts),
        core=Meaning("{!r} is in the subclass that is hard to teach", concepts),
        **dict.fromkeys(WITNESSES.values(), witness),
    )


FORMULATIONS = (
    Formulation(
        name="extremal-class",
        takes=ConceptClass,
        build=extremal_class,
        question="The smallest or largest class within limits on its measures.",
    ),
)
