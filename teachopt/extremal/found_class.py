"""What a search over concept classes returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension, Number, headline
from teachopt.core.display import Displayed, Table, effort
from teachopt.core.frozen import frozen_mapping
from teachopt.core.labels import jsonable
from teachopt.core.status import Status
from teachopt.core.wording import count_of
from teachopt.models.class_search import ClassSearch

FOUND_CLASS_VERSION = 1
_TRY_CADICAL = (
    "HiGHS did not finish this search. The solver cadical is often far quicker: install the "
    "teachopt[sat] extra, and pass solver='cadical', or --solver cadical."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FoundClass(Displayed):
    """The best class that was found, and bounds on the size of the best there is.

    Attributes
    ----------
    concepts
        None if no class was found. The `status` is `infeasible` only if none exists.
    lower_bound, upper_bound
        If no class exists, the smallest size is infinite and the largest is 0.
    evidence
        In words, what rules out the sizes beyond the bound.
    dimensions
        Each limited measure of the class, as `dimension` gave it, with its teacher.
    question
        The arguments of `find_class` that say what was sought.
    """

    concepts: ConceptClass | None
    lower_bound: Number
    upper_bound: Number
    status: Status
    evidence: str
    dimensions: Mapping[str, Dimension]
    question: Mapping[str, Any]
    stats: Mapping[str, Any]

    def __post_init__(self) -> None:
        vars(self).update(
            dimensions=frozen_mapping(self.dimensions),
            question=frozen_mapping(self.question),
            stats=frozen_mapping(self.stats),
        )

    @property
    def size(self) -> int | None:
        return None if self.concepts is None else len(self.concepts)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON values. Infinity is null."""
        concepts = self.concepts
        return {
            "kind": "found-class",
            "version": FOUND_CLASS_VERSION,
            "status": jsonable(self.status),
            "size": self.size,
            "lower_bound": jsonable(self.lower_bound),
            "upper_bound": jsonable(self.upper_bound),
            "evidence": self.evidence,
            "concepts": None if concepts is None else jsonable({c: concepts[c] for c in concepts}),
            "dimensions": [dimension.to_dict() for dimension in self.dimensions.values()],
            "question": jsonable(self.question),
            "stats": jsonable(self.stats),
        }

    def __repr__(self) -> str:
        bounds = f"lower_bound={self.lower_bound}, upper_bound={self.upper_bound}"
        return f"FoundClass(size={self.size}, {bounds}, status={self.status!r})"

    def summary(self) -> dict[str, object]:
        """One row, for a table or a CSV."""
        return {
            "points": self.question["points"],
            "solver": self.stats.get("solver"),
            "status": self.status,
            "size": self.size,
            "lower_bound": self.lower_bound,
            "upper_bound": self.upper_bound,
            **effort(self.stats),
            "evidence": self.evidence,
            "concepts": " ".join(map(str, self.concepts or ())),
        }

    def table(self) -> Table:
        """What was found, in a headline and notes. It has no rows."""
        notes = []
        if self.concepts is not None:
            notes.append(f"Concepts: {' '.join(map(str, self.concepts))}")
        if self.dimensions:
            notes.append(f"Measured: {', '.join(map(headline, self.dimensions.values()))}")
        if self.stats.get("solver") == "highs" and self.lower_bound < self.upper_bound:
            notes.append(_TRY_CADICAL)
        return Table(self._headline(), notes=notes)

    def _headline(self) -> str:
        asked = self.question
        largest = asked["size"] == "largest"
        limits = ClassSearch(
            asked["points"], asked["at_most"], asked["at_least"], largest
        ).limits_text()
        sought = f"class on {count_of(asked['points'], 'point')}"
        sought += f" with {limits}" if limits else ""
        if self.status is Status.INFEASIBLE:
            return f"There is no {sought}, {self.evidence}"
        bound = f"at most {self.upper_bound}" if largest else f"at least {self.lower_bound}"
        if self.size is None:
            return f"No {sought} was found (unknown); one would have {bound} concepts"
        found = f"{asked['size']} {sought}"
        concepts = count_of(self.size, "concept")
        if self.status is Status.OPTIMAL:
            return f"The {found} has {concepts} (optimal, {self.evidence})"
        return f"Found {concepts} (feasible); the {found} has {bound}, {self.evidence}"
