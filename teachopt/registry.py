"""Every teaching dimension, by name. docs/concepts.md has their definitions."""

from teachopt.classes.classical import CLASSICAL_MEASURES
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension
from teachopt.classes.examples import Examples
from teachopt.classes.extended import EXTENDED_MEASURES
from teachopt.classes.matching import MATCHING_MEASURES
from teachopt.classes.non_clashing import NON_CLASHING_MEASURES
from teachopt.classes.recursive import RECURSIVE_MEASURES
from teachopt.classes.subset import SUBSET_MEASURES
from teachopt.classes.teacher import apparent_examples
from teachopt.classes.vc import VC_MEASURES
from teachopt.probabilistic.best import PROBABILISTIC_MEASURES

_RECORDS = (
    *CLASSICAL_MEASURES,
    *RECURSIVE_MEASURES,
    *NON_CLASHING_MEASURES,
    *MATCHING_MEASURES,
    *VC_MEASURES,
    *SUBSET_MEASURES,
    *EXTENDED_MEASURES,
    *PROBABILISTIC_MEASURES,
)
MEASURES = {record.name: record for record in _RECORDS}
PROFILE = tuple(record.name for record in _RECORDS if record.in_profile)
"""What `profile` computes by default."""


def examples_of(concepts: ConceptClass, teacher: object) -> Examples:
    """What a teacher's witnesses are made of, from its measure or else from their look."""
    if isinstance(teacher, Dimension) and teacher.measure in MEASURES:
        return MEASURES[teacher.measure].examples
    return apparent_examples(concepts, teacher)
