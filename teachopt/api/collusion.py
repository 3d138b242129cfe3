"""Properties that rule out cheating."""

from teachopt.classes.check.rules import NON_CLASHING, check_rule
from teachopt.classes.concept_class import ConceptClass, require_concepts
from teachopt.classes.teacher import Teacher
from teachopt.core.errors import InputError
from teachopt.core.verdict import Verdict
from teachopt.probabilistic.learner import ProbabilisticLearner, never_changes_mind
from teachopt.registry import examples_of


def collusion_free(
    subject: ConceptClass | ProbabilisticLearner,
    teacher: object = None,
    *,
    max_size: int | None = None,
) -> Verdict:
    """Goldman and Mathias's test: more examples that fit a concept never change the guess.

    For a class and a teacher: some learner passes exactly when the teacher is non-clashing. The
    counterexample has two `concepts`, and a `witness` that fits both and holds both their own.

    For a probabilistic learner: every guess must last, or with a teacher those on its witnesses.
    The counterexample has the `concept`, a `witness` of at most `max_size` examples that loses it,
    and the `smaller` one that had it.

    Examples
    --------
    >>> both = ConceptClass({"a": {1, 2}, "b": {1, 2, 3}})
    >>> collusion_free(both, {"a": [1], "b": [2]}).counterexample
    Clash(concepts=('a', 'b'), witness=(1, 2))
    """
    if isinstance(subject, ProbabilisticLearner):
        return never_changes_mind(subject, teacher, max_size)
    require_concepts(subject, "collusion_free")
    if max_size is not None:
        raise InputError("max_size is for a learner; a teacher is checked at every size")
    fault = check_rule(
        Teacher(subject, teacher, examples_of(subject, teacher)),
        NON_CLASHING,
        complete=True,
    )
    return (
        Verdict(True, "no further example that fits changes the guess") if fault is None else fault
    )
