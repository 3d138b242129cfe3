"""What a witness is made of, and which priors a probabilistic learner may have."""

from enum import StrEnum

PRIORS = ("free", "uniform")


class Examples(StrEnum):
    """Labelled examples, or positive ones as a set or as a multiset."""

    LABELED = "labeled"
    SETS = "sets"
    MULTISETS = "multisets"


def examples_from(positive: bool, multisets: bool) -> Examples:
    """From the two keywords that the public functions take."""
    if multisets:
        return Examples.MULTISETS
    return Examples.SETS if positive else Examples.LABELED
