"""The probabilistic learner that a given teacher teaches."""

from collections.abc import Callable

from teachopt.catalogue.measures import MEASURES
from teachopt.checks.rules import MATCHING, SAMPLING, Rule, check_rule
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.probabilistic.best.construction import sampling_learner
from teachopt.probabilistic.distributions.base import ProbabilisticLearner
from teachopt.probabilistic.distributions.joint import MatchingLearner
from teachopt.problems.concept_class import ConceptClass, require_concepts
from teachopt.problems.examples import PRIORS
from teachopt.results.teacher import Teacher

# For each measure: the rule under which a learner exists, and how to build it.
_CONSTRUCTIONS: dict[str, tuple[Rule, Callable[[Teacher], ProbabilisticLearner]]] = {
    "jdtd+": (MATCHING, MatchingLearner),
    "jdtd++": (MATCHING, MatchingLearner),
    "wsctd+": (SAMPLING, sampling_learner),
    "wsctd++": (SAMPLING, sampling_learner),
}


def learner_for(
    concepts: ConceptClass, teacher: object, measure: str, *, prior: str = "free"
) -> ProbabilisticLearner:
    """Build a learner that this teacher teaches. Its prior is uniform whenever that is possible.

    Parameters
    ----------
    teacher
        A `Dimension`, or a mapping from each concept to its positive examples.
    measure
        "jdtd+" or "jdtd++" for any distinct witnesses (Proposition 3). "wsctd+" for sampling
        without replacement, which every non-clashing teacher allows (Proposition 6). "wsctd++"
        for sampling with replacement, which any distinct sets allow (Proposition 8).
    prior
        With "uniform", refuse a teacher that needs another prior, such as one that shows nothing.

    Examples
    --------
    >>> ring = ConceptClass({"a": {1, 2}, "b": {2, 3}, "c": {3, 1}})
    >>> learner_for(ring, {"a": [1], "b": [2], "c": [3]}, "wsctd+").guess([3])
    'c'
    """
    require_concepts(concepts, "learner_for")
    rule, build = _CONSTRUCTIONS[one_of(measure, _CONSTRUCTIONS, "probabilistic measure")]
    given = Teacher(concepts, teacher, MEASURES[measure].examples)
    fault = check_rule(given, rule, prior=one_of(prior, PRIORS, "prior"), complete=True)
    if fault is not None:
        raise InputError(f"no such learner exists: {fault.reason}")
    return build(given)
