"""One named problem of the library."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from teachopt.classes.concept_class import ConceptClass
    from teachopt.lessons.linear_instance import LinearInstance
    from teachopt.lessons.pool import Pool
    from teachopt.models.parts import Model
    from teachopt.probabilistic.wsc import WSCLearner

Instance: TypeAlias = "LinearInstance | Pool | ConceptClass | WSCLearner"


class Size(NamedTuple):
    """Of a model. The objective is not a row."""

    variables: int
    rows: int
    nonzeros: int


@dataclass(frozen=True, kw_only=True)
class Entry:
    """An instance, the formulation in which it is raced, and what is known of that model.

    Attributes
    ----------
    options
        The formulation's keywords. Never costs or other constraints on a lesson: an instance does
        not carry those, so `teach` would silently answer another question.
    lower, upper
        Bounds on the model's optimum, in its own sense. They are equal where it is known.
    origin, evidence
        Where the instance comes from, and where its bounds do.
    """

    name: str
    suite: str
    make: Callable[[], Instance]
    formulation: str
    options: Mapping[str, object] = field(default_factory=dict)
    lower: float
    upper: float
    maximizes: bool = False
    size: Size
    origin: str
    evidence: str

    def model(self) -> "Model":
        """The complete model, the same for every solver."""
        from teachopt.api.modelling import build_model

        return build_model(self.make(), self.formulation, **self.options)

    def value_text(self) -> str:
        if self.lower == self.upper:
            return "infeasible" if math.isinf(self.lower) else f"{self.lower:.6g}"
        return f"{self.lower:.6g} to {self.upper:.6g}"
