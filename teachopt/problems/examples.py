"""The teaching dimensions, by name."""

from dataclasses import dataclass
from enum import StrEnum


class Examples(StrEnum):
    """What a witness is made of."""

    LABELED = "labeled"
    SETS = "sets"
    MULTISETS = "multisets"


@dataclass(frozen=True)
class Measure:
    """`rule` names the condition that a teacher must meet; measures may share one."""

    rule: str
    examples: Examples
    summary: str


MEASURES = {
    "td": Measure("classical", Examples.LABELED, "a witness fits its concept alone; the largest"),
    "td+": Measure("classical", Examples.SETS, "the same, with positive examples"),
    "td-min": Measure("classical", Examples.LABELED, "td of the easiest concept"),
    "td-avg": Measure("classical", Examples.LABELED, "td averaged over the concepts"),
    "btd": Measure("balbach", Examples.LABELED, "Balbach: the learner expects a smallest witness"),
    "rtd": Measure("preference", Examples.LABELED, "recursive: the easiest concepts go first"),
    "rtd+": Measure("preference", Examples.SETS, "the same, with positive examples"),
    "pbtd": Measure("preference", Examples.LABELED, "preference-based; equal to rtd"),
    "pbtd+": Measure("preference", Examples.SETS, "the same, with positive examples"),
    "nctd": Measure("non-clashing", Examples.LABELED, "no two concepts fit each other's witness"),
    "nctd+": Measure("non-clashing", Examples.SETS, "the same, with positive examples"),
    "lbtd": Measure("matching", Examples.LABELED, "the lower bound: witnesses need only differ"),
    "lbtd+": Measure("matching", Examples.SETS, "the same, with sets of positive examples"),
    "lbtd++": Measure("matching", Examples.MULTISETS, "the same, with multisets"),
    "vcd": Measure("shattering", Examples.LABELED, "VC dimension"),
}
PROFILE = tuple(MEASURES)
PROBABILISTIC = {
    "jdtd+": Measure("matching", Examples.SETS, "the best joint distribution; equal to lbtd+"),
    "jdtd++": Measure("matching", Examples.MULTISETS, "the same with multisets; equal to lbtd++"),
    "wsctd+": Measure("sampling", Examples.SETS, "the best learner that draws without replacement"),
    "wsctd++": Measure("sampling", Examples.MULTISETS, "the best one that draws with replacement"),
}
MEASURES.update(PROBABILISTIC)
PRIORS = ("free", "uniform")
GIVEN_LEARNER = "learner"
"""The measure of `teach_learner`'s results."""


def examples_from(positive: bool, multisets: bool) -> Examples:
    return Examples.MULTISETS if multisets else Examples.SETS if positive else Examples.LABELED
