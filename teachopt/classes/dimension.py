"""What measuring a concept class returns."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import Enum
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol

from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.examples import Examples
from teachopt.core.display import Abridged, Displayed, Summary, Table, effort, paragraph
from teachopt.core.frozen import frozen_mapping
from teachopt.core.labels import Label, jsonable
from teachopt.core.status import Status
from teachopt.core.wording import cut_short

if TYPE_CHECKING:
    import pandas as pd

DIMENSION_VERSION = 1
GIVEN_LEARNER = "learner"
"""The measure of `teach_learner`'s results."""
TEACHING_SIZE = "teaching-size"
"""The measure of `teaching_size`'s results."""
_WITH_EVIDENCE = ("measure", "status", "value", "decided_by", "evidence")
_WITH_EFFORT = (
    *("measure", "solver", "status", "value", "decided_by"),
    *("solver_calls", "build", "solve", "seconds"),
)

Number = int | float | Fraction
Witness = tuple[Any, ...]


class Aggregate(Enum):
    """How the sizes of a teacher's witnesses add up to the value of a measure."""

    LARGEST = "largest"
    SMALLEST = "smallest"
    MEAN = "mean"

    def of(self, sizes: Sequence[int], concepts: int) -> Number:
        """Each of the `concepts` that has no size counts as infinite."""
        if self is Aggregate.SMALLEST:
            return min(sizes, default=math.inf)
        if len(sizes) < concepts:
            return math.inf
        return Fraction(sum(sizes), concepts) if self is Aggregate.MEAN else max(sizes)


class Guesser(Protocol):
    """What a `ProbabilisticLearner` offers to the layers below its own."""

    @property
    def support(self) -> ConceptClass: ...

    @property
    def examples(self) -> Examples: ...

    def prior(self, concept: Label) -> Fraction | float: ...

    def guess(self, witness: Iterable[Any]) -> Label | None: ...

    def guesses(self, witnesses: Iterable[Iterable[Any]]) -> list[Label | None]: ...

    def to_dict(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Evidence:
    """Why a dimension is no smaller than its lower bound.

    Attributes
    ----------
    kind
        One of the kinds that docs/concepts.md lists.
    concepts, elements
        The labels that the argument is about.
    rests_on_solver
        True if only a solver's search shows it.
    pairs
        For "weighted-pairs": (concept, concept, weight) triples.
    """

    kind: str
    summary: str
    concepts: tuple[Label, ...] = ()
    elements: tuple[Label, ...] = ()
    rests_on_solver: bool = False
    pairs: tuple[tuple[Any, ...], ...] = field(default=(), repr=False)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dimension(Displayed):
    """A teaching dimension, with the teacher that bounds it above and the evidence below.

    Attributes
    ----------
    teacher
        Concept → its witness: elements for `+` and `++` measures, else (element, bool) pairs.
        For `teaching_size`, the witness's node.
    untaught
        Concept → why it has no witness. These are absent from `teacher`.
    plan
        For recursive measures: the concepts, stage by stage, in the order they are set aside.
    learner
        For probabilistic measures: the learner that this teacher teaches.
    question
        The keywords that decide which teachers are valid.
    """

    name: str
    measure: str
    lower_bound: Number
    upper_bound: Number
    status: Status
    teacher: Mapping[Label, Any]
    untaught: Mapping[Label, str]
    evidence: Evidence
    question: Mapping[str, Any]
    stats: Mapping[str, Any]
    plan: tuple[tuple[Label, ...], ...] | None = None
    learner: Guesser | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            teacher=frozen_mapping(self.teacher),
            untaught=frozen_mapping(self.untaught),
            question=frozen_mapping(self.question),
            stats=frozen_mapping(self.stats),
        )

    @property
    def value(self) -> Number | None:
        """None until the bounds meet, and `math.inf` where no teacher exists."""
        return self.lower_bound if self.lower_bound == self.upper_bound else None

    @property
    def order(self) -> tuple[Label, ...] | None:
        """The learner's preference that goes with `plan`, most preferred first."""
        if self.plan is None:
            return None
        return tuple(concept for stage in reversed(self.plan) for concept in stage)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON values. Infinity is null, and `status` then says why."""
        keys = json_keys([*self.teacher, *self.untaught])
        return {
            "kind": "dimension",
            "version": DIMENSION_VERSION,
            "name": jsonable(self.name),
            "measure": jsonable(self.measure),
            "status": jsonable(self.status),
            "value": jsonable(self.value),
            "lower_bound": jsonable(self.lower_bound),
            "upper_bound": jsonable(self.upper_bound),
            "exact_bounds": [str(self.lower_bound), str(self.upper_bound)],
            "teacher": {keys[c]: jsonable(witness) for c, witness in self.teacher.items()},
            "untaught": {keys[c]: why for c, why in self.untaught.items()},
            "labels": {key: jsonable(label) for label, key in keys.items() if key != label},
            "evidence": jsonable(asdict(self.evidence)),
            "plan": jsonable(self.plan),
            "order": jsonable(self.order),
            "question": jsonable(self.question),
            "learner": None if self.learner is None else self.learner.to_dict(),
            "stats": jsonable(self.stats),
        }

    def __repr__(self) -> str:
        return f"Dimension({headline(self)}, status={self.status!r})"

    def summary(self) -> dict[str, object]:
        """One row, for a table or a CSV."""
        evidence = self.evidence.summary
        if self.evidence.rests_on_solver and self.evidence.kind != "solver":
            evidence += " (by the solver)"
        return {
            "measure": self.measure,
            "solver": self.stats.get("solver"),
            "status": self.status,
            "value": self.value,
            "lower_bound": self.lower_bound,
            "upper_bound": self.upper_bound,
            **effort(self.stats),
            "evidence": evidence,
        }

    def to_frame(self) -> "pd.DataFrame":
        """The teacher: a row for each concept, with its `witness` as text and that one's `size`."""
        import pandas as pd

        if self.measure == TEACHING_SIZE:
            columns: dict[str, list[Any]] = {"witness": list(map(str, self.teacher.values()))}
        else:
            texts = [witness_text(witness, whole=True) for witness in self.teacher.values()]
            columns = {"witness": texts, "size": list(map(len, self.teacher.values()))}
        concepts = pd.Index(list(self.teacher), name="concept", tupleize_cols=False)
        return pd.DataFrame(columns, index=concepts)

    def table(self) -> Table:
        """Each `concept` with its `witness`. Those that are not taught come first."""
        as_text = str if self.measure == TEACHING_SIZE else witness_text
        untaught = [(concept, f"not taught: {why}") for concept, why in self.untaught.items()]
        taught = [(c, Abridged(witness, as_text(witness))) for c, witness in self.teacher.items()]
        first = f"{headline(self)} ({self.status}): {self.evidence.summary}"
        return Table(first, header=("concept", "witness"), rows=[*untaught, *taught])


def dimensions_text(results: Sequence[tuple[str, Dimension]]) -> str:
    """The summaries, in a table for each source."""
    rows = [{"source": source, **result.summary()} for source, result in results]
    sources = dict.fromkeys(source for source, _ in results)
    return "\n".join(_profile_text([r for r in rows if r["source"] == s]) for s in sources)


def _profile_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """One source's measures within a page: with the evidence, or with each solver's effort."""
    title, columns = f"{rows[0]['source']}", list(_WITH_EFFORT)
    if len({row["solver"] for row in rows}) == 1:
        title += f", by {rows[0]['solver']} in {sum(row['seconds'] for row in rows):.3f} s"
        columns = list(_WITH_EVIDENCE)
    table = Table.of([{**row, "value": _value_or_bounds(row)} for row in rows], columns)
    return paragraph([f"{title}:"]) + table.columns_text()


def _value_or_bounds(row: Summary) -> object:
    is_open = row["value"] is None
    return f"{row['lower_bound']} to {row['upper_bound']}" if is_open else row["value"]


def headline(result: Dimension) -> str:
    if result.value is None:
        return f"{result.lower_bound} <= {result.measure} <= {result.upper_bound}"
    return f"{result.measure} = {result.value}"


def status_of(lower: Number, upper: Number) -> Status:
    if lower == upper:
        return Status.INFEASIBLE if lower == math.inf else Status.OPTIMAL
    return Status.UNKNOWN if upper == math.inf else Status.FEASIBLE


def witness_text(witness: Witness, *, whole: bool = False) -> str:
    """Such as {+x, -y} for labelled examples, and {x, y} for positive ones."""
    if all(map(_is_labeled_example, witness)):
        texts = [f"+{element}" if is_member else f"-{element}" for element, is_member in witness]
    else:
        texts = [str(element) for element in witness]
    return "{" + (", ".join(texts) if whole else cut_short(texts)) + "}"


def _is_labeled_example(example: object) -> bool:
    return isinstance(example, tuple) and len(example) == 2 and type(example[1]) is bool


def json_keys(labels: Iterable[Label]) -> dict[Label, str]:
    """Distinct text for each label, since the keys of a JSON object must be text."""
    labels = list(labels)
    keys: dict[Label, str] = {label: label for label in labels if isinstance(label, str)}
    taken = set(keys.values())
    for label in labels:
        if label not in keys:
            key = json.dumps(jsonable(label), ensure_ascii=False)
            while key in taken:
                key += "'"
            keys[label] = key
            taken.add(key)
    return keys
