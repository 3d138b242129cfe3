"""The measures of both subjects, for the functions that take one by its name."""

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension
from teachopt.classes.examples import Examples
from teachopt.classes.measures import MEASURES as CLASS_MEASURES
from teachopt.classes.question import Measure
from teachopt.classes.teacher import apparent_examples
from teachopt.core.arguments import one_of
from teachopt.probabilistic.best import MEASURES as PROBABILISTIC_MEASURES

MEASURES = CLASS_MEASURES | PROBABILISTIC_MEASURES
PROFILE = tuple(record.name for record in MEASURES.values() if record.in_profile)
"""What `profile` computes by default."""


def measure_named(name: object) -> Measure:
    return MEASURES[one_of(name, MEASURES, "measure")]


def examples_of(concepts: ConceptClass, teacher: object) -> Examples:
    """What a teacher's witnesses are made of, from its measure or else from their look."""
    if isinstance(teacher, Dimension) and teacher.measure in MEASURES:
        return MEASURES[teacher.measure].examples
    return apparent_examples(concepts, teacher)
