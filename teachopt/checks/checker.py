"""What a measure's checker is given, and what it offers."""

from typing import Protocol

from teachopt.core.pacing import Check
from teachopt.core.verdict import Verdict
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import Examples
from teachopt.results.dimension import Aggregate, Dimension


class Definition(Protocol):
    """The part of a measure's record that a checker may see: never its algorithm."""

    @property
    def name(self) -> str: ...

    @property
    def examples(self) -> Examples: ...

    @property
    def aggregate(self) -> Aggregate: ...


class Checker(Protocol):
    """Each method raises `FalseClaimError` at the first false claim, so its verdicts are valid.

    It calls `check` as it goes, so that its caller can stop it.
    """

    def check_answer(
        self,
        measure: Definition,
        concepts: ConceptClass,
        answer: object,
        empty_witness: bool,
        prior: str,
        check: Check,
    ) -> Verdict:
        """The verdict on anyone's bare answer, such as a mapping from concept to witness."""

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        """Check a result's own answer, and the bound that rests on it. This is quick."""

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        """The verdict on a result, with its evidence recounted."""
