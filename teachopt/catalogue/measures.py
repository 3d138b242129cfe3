"""Every teaching dimension, by name. docs/concepts.md has their definitions."""

from teachopt.concepts.classical import CLASSICAL_MEASURES
from teachopt.concepts.extended import EXTENDED_MEASURES
from teachopt.concepts.matching import MATCHING_MEASURES
from teachopt.concepts.non_clashing import NON_CLASHING_MEASURES
from teachopt.concepts.recursive import RECURSIVE_MEASURES
from teachopt.concepts.subset import SUBSET_MEASURES
from teachopt.concepts.vc import VC_MEASURES
from teachopt.probabilistic.best import PROBABILISTIC_MEASURES
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Dimension
from teachopt.results.teacher import apparent_examples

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
