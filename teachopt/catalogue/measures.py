"""A record for each teaching dimension. docs/concepts.md has their definitions."""

from collections.abc import Callable
from dataclasses import dataclass

from teachopt.checks import rules
from teachopt.checks.checkers import (
    LabellingChecker,
    ShatteringChecker,
    SubsetChecker,
    TeacherChecker,
)
from teachopt.checks.claims import Checker
from teachopt.concepts.classical import balbach, classical
from teachopt.concepts.extended import extended
from teachopt.concepts.matching import matching
from teachopt.concepts.non_clashing import non_clashing
from teachopt.concepts.question import Answer, Question
from teachopt.concepts.recursive import recursive
from teachopt.concepts.subset import subset_teaching
from teachopt.concepts.vc import vc_dimension
from teachopt.probabilistic.best import (
    best_joint_distribution,
    best_sampling_learner,
    sampling_learner,
)
from teachopt.probabilistic.joint import MatchingLearner
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Aggregate, Dimension, Guesser
from teachopt.results.teacher import Teacher, apparent_examples


@dataclass(frozen=True)
class Measure:
    """The `algorithm` finds an answer, and the `checker`, which shares no code with it, judges it.

    Attributes
    ----------
    aggregate
        How the sizes of the witnesses add up to the value.
    learner
        Builds the learner that a checked teacher teaches, for a result that has one.
    """

    name: str
    examples: Examples
    algorithm: Callable[[Question], Answer]
    checker: Checker
    summary: str
    aggregate: Aggregate = Aggregate.LARGEST
    learner: Callable[[Teacher], Guesser] | None = None


LABELED, SETS, MULTISETS = Examples.LABELED, Examples.SETS, Examples.MULTISETS
CLASSICAL = TeacherChecker(rules.CLASSICAL)
BALBACH = TeacherChecker(rules.BALBACH)
PREFERENCE = TeacherChecker(rules.PREFERENCE)
NON_CLASHING = TeacherChecker(rules.NON_CLASHING)
MATCHING = TeacherChecker(rules.MATCHING)
SAMPLING = TeacherChecker(rules.SAMPLING)

_IN_PROFILE = (
    Measure("td", LABELED, classical, CLASSICAL, "a witness fits its concept alone; the largest"),
    Measure("td+", SETS, classical, CLASSICAL, "td with positive examples"),
    Measure(
        "td-min", LABELED, classical, CLASSICAL, "td of the easiest concept", Aggregate.SMALLEST
    ),
    Measure(
        "td-avg", LABELED, classical, CLASSICAL, "td averaged over the concepts", Aggregate.MEAN
    ),
    Measure("btd", LABELED, balbach, BALBACH, "Balbach: the learner expects a smallest witness"),
    Measure("rtd", LABELED, recursive, PREFERENCE, "recursive: the easiest concepts go first"),
    Measure("rtd+", SETS, recursive, PREFERENCE, "rtd with positive examples"),
    Measure("pbtd", LABELED, recursive, PREFERENCE, "preference-based; equal to rtd"),
    Measure("pbtd+", SETS, recursive, PREFERENCE, "pbtd with positive examples"),
    Measure(
        "nctd", LABELED, non_clashing, NON_CLASHING, "no two concepts fit each other's witness"
    ),
    Measure("nctd+", SETS, non_clashing, NON_CLASHING, "nctd with positive examples"),
    Measure("lbtd", LABELED, matching, MATCHING, "the lower bound: witnesses need only differ"),
    Measure("lbtd+", SETS, matching, MATCHING, "lbtd with sets of positive examples"),
    Measure("lbtd++", MULTISETS, matching, MATCHING, "lbtd with multisets of positive examples"),
    Measure("vcd", LABELED, vc_dimension, ShatteringChecker(), "VC dimension"),
)
_ON_REQUEST = (
    Measure(
        "std",
        LABELED,
        subset_teaching,
        SubsetChecker(),
        "subset teaching: witnesses shrink in rounds",
    ),
    Measure(
        "xtd",
        LABELED,
        extended,
        LabellingChecker(),
        "extended: td of any labelling, concept or not",
    ),
    Measure(
        "jdtd+",
        SETS,
        best_joint_distribution,
        MATCHING,
        "the best joint distribution; equal to lbtd+",
        learner=MatchingLearner,
    ),
    Measure(
        "jdtd++",
        MULTISETS,
        best_joint_distribution,
        MATCHING,
        "jdtd with multisets; equal to lbtd++",
        learner=MatchingLearner,
    ),
    Measure(
        "wsctd+",
        SETS,
        best_sampling_learner,
        SAMPLING,
        "the best learner that draws without replacement",
        learner=sampling_learner,
    ),
    Measure(
        "wsctd++",
        MULTISETS,
        best_sampling_learner,
        SAMPLING,
        "the best learner that draws with replacement",
        learner=sampling_learner,
    ),
)

MEASURES = {measure.name: measure for measure in (*_IN_PROFILE, *_ON_REQUEST)}
PROFILE = tuple(measure.name for measure in _IN_PROFILE)
"""What `profile` computes by default. Programs rely on it, so a new measure is on request."""


def examples_of(concepts: ConceptClass, teacher: object) -> Examples:
    """What a teacher's witnesses are made of, from its measure or else from their look."""
    if isinstance(teacher, Dimension) and teacher.measure in MEASURES:
        return MEASURES[teacher.measure].examples
    return apparent_examples(concepts, teacher)
