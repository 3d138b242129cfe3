"""Properties that rule out cheating."""

from typing import Any

from teachopt.checks.rules import check_rule
from teachopt.checks.teacher import Teacher, examples_of
from teachopt.data.concept_class import ConceptClass, require_concepts
from teachopt.data.verdict import Verdict


def collusion_free(concepts: ConceptClass, teacher: Any) -> Verdict:
    """Goldman and Mathias's test: more examples that fit a concept never change the guess.

    Some learner passes it with this teacher exactly when the teacher is non-clashing. If not, the
    counterexample has two `concepts`, and a `witness` that fits both and holds both their own.

    Examples
    --------
    >>> both = ConceptClass({"a": {1, 2}, "b": {1, 2, 3}})
    >>> collusion_free(both, {"a": [1], "b": [2]}).counterexample
    Clash(concepts=('a', 'b'), witness=(1, 2))
    """
    require_concepts(concepts, "collusion_free")
    fault = check_rule(
        Teacher(concepts, teacher, examples_of(concepts, teacher)),
        "non-clashing",
        empty_witness=True,
    )
    return (
        Verdict(True, "no further example that fits changes the guess") if fault is None else fault
    )
