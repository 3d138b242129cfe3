"""The checkers of the measures, and of a matching in any graph."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, combinations, count
from operator import and_
from typing import TYPE_CHECKING, Any

import numpy as np

from teachopt.classes.check.claims import (
    Definition,
    draws,
    false_claim,
    least_size,
    not_rechecked,
    positions,
    require_bounds,
    require_evidence,
    require_form,
    require_learner,
    require_no,
    require_ordered_bounds,
    require_partition,
    require_plan,
    require_teacher_or_proof,
    require_upper_bound,
    rounded_up,
)
from teachopt.classes.check.evidence import evidence_holds
from teachopt.classes.check.recounts import CELLS_AT_ONCE, Work, as_bits, none_shattered
from teachopt.classes.check.rules import SAMPLING, SUBSETS, Clash, Rule, check_rule
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import TEACHING_SIZE, Aggregate, Dimension, Number
from teachopt.classes.examples import Examples
from teachopt.classes.teacher import Teacher, numbering, read_witness
from teachopt.classes.witness_graph import size_of
from teachopt.core.errors import InputError, LimitError
from teachopt.core.labels import Label, as_label, listed
from teachopt.core.matrices import Mask
from teachopt.core.pacing import Check, paced
from teachopt.core.verdict import FalseClaimError, Verdict, gives_verdict, require
from teachopt.core.wording import by_number, count_of

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True)
class TeacherChecker:
    """A teacher that obeys the rule bounds the measure above, and the evidence below."""

    rule: Rule

    def check_answer(
        self,
        measure: Definition,
        concepts: ConceptClass,
        answer: object,
        empty_witness: bool,
        prior: str,
        check: Check,
    ) -> Verdict:
        teacher = Teacher(concepts, answer, measure.examples, check)
        one_is_enough = measure.aggregate is Aggregate.SMALLEST and bool(teacher.shown)
        found = check_rule(
            teacher, self.rule, empty_witness=empty_witness, prior=prior, complete=not one_is_enough
        )
        require_no(found)
        return Verdict(True, f"the teacher shows that {measure.name} <= {_value(measure, teacher)}")

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        require_ordered_bounds(result)
        self._require_teacher(measure, Teacher(concepts, result, measure.examples, check), result)

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        require_form(result)
        teacher = Teacher(concepts, result, measure.examples, check)
        self._require_teacher(measure, teacher, result)
        require_partition(concepts, result)
        require_bounds(result, _value(measure, teacher))
        # The rule alone shows that a learner exists, and a stop may leave no time to build it.
        may_lack_learner = result.learner is None and result.stats.get("stopped")
        if self.rule is SAMPLING and not result.untaught and not may_lack_learner:
            require(
                result.learner is not None and draws(result.learner),
                "the result has no learner that draws its witnesses",
            )
        require_plan(teacher, result)
        require_teacher_or_proof(result)
        holds = evidence_holds(measure, self.rule, concepts, result, check)
        require_evidence(holds is not False, result)

        lower = f"{measure.name} >= {result.lower_bound}"
        on_trust = not_rechecked(lower, by_solver=result.evidence.rests_on_solver)
        claims = [f"the evidence shows that {lower}" if holds else on_trust]
        if result.upper_bound < math.inf:
            claims.insert(0, f"the teacher shows that {measure.name} <= {result.upper_bound}")
        return Verdict(True, "; ".join(claims), proved=bool(holds) and result.value is not None)

    def _require_teacher(self, measure: Definition, teacher: Teacher, result: Dimension) -> None:
        empty_witness = result.question.get("empty_witness", True)
        prior = result.question.get("prior", "free")
        require_no(check_rule(teacher, self.rule, empty_witness=empty_witness, prior=prior))
        if result.learner is not None:
            require_learner(teacher, result.learner, prior)
        require_upper_bound(result, _value(measure, teacher))


def _value(measure: Definition, teacher: Teacher) -> Number:
    return measure.aggregate.of([teacher.size(row) for row in teacher.shown], len(teacher.concepts))


class ShatteringChecker:
    """The answer for the VC dimension is a shattered set."""

    def check_answer(
        self,
        measure: Definition,
        concepts: ConceptClass,
        answer: object,
        empty_witness: bool,
        prior: str,
        check: Check,
    ) -> Verdict:
        return _check_shattered(concepts, answer)

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        require_ordered_bounds(result)
        shattered = _check_shattered(concepts, result.evidence.elements)
        require(
            len(result.evidence.elements) <= result.upper_bound,
            f"{shattered.reason}, above the upper bound",
        )

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        require_form(result)
        self.require_answer(measure, concepts, result, check)
        evidence = result.evidence
        extras = result.teacher, result.untaught, result.plan, result.learner, evidence.concepts
        require(not any(extras), "a result of vcd has a shattered set, and no teacher or learner")
        lower, upper = f"vcd >= {result.lower_bound}", f"vcd <= {result.upper_bound}"
        columns = positions(concepts.domain, evidence.elements, "evidence")
        enough = len(set(columns)) == len(columns) >= result.lower_bound
        require_evidence(evidence.kind == "shattered-set" and enough, result)
        too_many = math.floor(min(result.upper_bound, len(concepts.domain))) + 1
        holds = none_shattered(concepts.matrix, too_many, check)
        some = by_number(too_many, "element is", f"{too_many} elements are")
        require(holds is not False, f"some {some} shattered, so {upper} is false")

        above = f"a recount shows that {upper}" if holds else not_rechecked(upper, by_solver=False)
        proved = bool(holds) and result.value is not None
        return Verdict(True, f"the evidence shows that {lower}; {above}", proved=proved)


def _check_shattered(concepts: ConceptClass, elements: object) -> Verdict:
    shown = read_witness(numbering(concepts.domain), elements, Examples.SETS)
    columns = sorted(column for column, _ in shown)
    patterns = len({row.tobytes() for row in concepts.matrix[:, columns]})
    where = by_number(len(columns), "this element", f"these {len(columns)} elements")
    ways = 2 ** len(columns)
    require(
        patterns == ways, f"the concepts give only {patterns} of the {ways} ways to label {where}"
    )
    return Verdict(True, f"the set is shattered, so vcd >= {len(columns)}")


# --------------------------------------------------------------------------------------------------
# The checker of the extended teaching dimension, whose answer is a hard labelling.

# Marking the labellings that one set of elements specifies takes a few passes over them all.
_PASSES = 20


class LabellingChecker:
    """The answer for the extended teaching dimension is a labelling that is hard to specify."""

    def check_answer(
        self,
        measure: Definition,
        concepts: ConceptClass,
        answer: object,
        empty_witness: bool,
        prior: str,
        check: Check,
    ) -> Verdict:
        raise InputError("xtd has no teacher, so only a result of xtd can be checked under it")

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        require_ordered_bounds(result)

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        require_form(result)
        extras = result.teacher, result.untaught, result.plan, result.learner
        require(not any(extras), "a result of xtd has a labelling, and no teacher or learner")
        lower, upper = f"xtd >= {result.lower_bound}", f"xtd <= {result.upper_bound}"
        below = _lower_bound_holds(measure, concepts, result, check)
        require_evidence(below is not False, result)
        above = _all_specified(concepts.matrix, least_size(result), result.upper_bound, check)
        require(above is not False, f"some labelling needs more examples, so {upper} is false")

        on_trust = partial(not_rechecked, by_solver=result.evidence.rests_on_solver)
        claims = [
            f"the evidence shows that {lower}" if below else on_trust(lower),
            f"a recount shows that {upper}" if above else on_trust(upper),
        ]
        proved = bool(below and above) and result.value is not None
        return Verdict(True, "; ".join(claims), proved=proved)


def _lower_bound_holds(
    measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
) -> bool | None:
    evidence, bound = result.evidence, rounded_up(result.lower_bound)
    if bound == math.inf:
        # The same two arguments as for a teacher: a repeat, or no example to show.
        is_plain = evidence.kind == "pair" or not concepts.domain
        return is_plain and evidence_holds(measure, SUBSETS, concepts, result, check)
    if bound <= least_size(result):
        return True
    if evidence.kind != "hard-labelling" or evidence.concepts:
        return False
    labelling = np.zeros(len(concepts.domain), bool)
    labelling[positions(concepts.domain, evidence.elements, "evidence")] = True
    fitting = [as_bits(column) for column in (concepts.matrix == labelling).T]
    size = min(int(bound) - 1, len(fitting))
    if not Work(check).spend(math.comb(len(fitting), size) * (1 + size)):
        return None
    everyone = (1 << len(concepts)) - 1
    samples = paced(combinations(fitting, size), check)
    return all(reduce(and_, sample, everyone).bit_count() > 1 for sample in samples)


def _all_specified(matrix: Mask, least: int, most: Number, check: Check) -> bool | None:
    """Whether so many examples of any labelling leave at most one concept."""
    count, width = matrix.shape
    if most == math.inf:
        return True
    if len({row.tobytes() for row in matrix}) < count or min(most, width) < least:
        return False
    if most >= min(count - 1, width):
        return True
    size = math.floor(most)
    if not Work(check).spend(
        math.comb(width, size) * (_PASSES + _PASSES * 2**width // CELLS_AT_ONCE)
    ):
        return None
    concepts = matrix @ (1 << np.arange(width))
    labellings = np.arange(2**width)
    for elements in combinations(range(width), size):
        check()
        seen = sum(1 << element for element in elements)
        fitting = np.bincount(concepts & seen, minlength=seen + 1)
        labellings = labellings[fitting[labellings & seen] > 1]
    return len(labellings) == 0


# --------------------------------------------------------------------------------------------------
# The checker of subset teaching, which plays the rounds again from the definition.

Sample = tuple[tuple[int, bool], ...]
"""Its examples, in the order of their elements."""
Round = list[set[Sample]]
"""Each concept's sets."""


class SubsetChecker:
    """Plays the rounds of subset teaching again, from the definition.

    A teacher is right if it takes one set of each concept from the same round.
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
        teacher = Teacher(concepts, answer, measure.examples, check)
        require_no(check_rule(teacher, SUBSETS, empty_witness=empty_witness, complete=True))
        rounds = _rounds(concepts.matrix, 0 if empty_witness else 1, check)
        if rounds is None:
            raise LimitError("the class is too large to play the rounds of std again")
        _require_one_round(teacher, rounds)
        return Verdict(True, f"the teacher shows that std <= {_value(measure, teacher)}")

    def require_answer(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> None:
        teacher = Teacher(concepts, result, measure.examples, check)
        require_no(check_rule(teacher, SUBSETS, empty_witness=not least_size(result)))
        require_bounds(result, _value(measure, teacher))

    def check_result(
        self, measure: Definition, concepts: ConceptClass, result: Dimension, check: Check
    ) -> Verdict:
        require_form(result)
        require(
            result.plan is None and result.learner is None, "a result of std has no plan or learner"
        )
        self.require_answer(measure, concepts, result, check)
        require_partition(concepts, result)
        lower, upper = f"std >= {result.lower_bound}", f"std <= {result.upper_bound}"
        if result.lower_bound == math.inf:
            require_evidence(evidence_holds(measure, SUBSETS, concepts, result, check), result)
            return Verdict(True, f"the evidence shows that {lower}", proved=True)
        require(
            not result.untaught,
            "the result leaves some concept untaught, and does not prove that no teacher exists",
        )
        is_trivial = result.lower_bound <= least_size(result)
        require_evidence(is_trivial or result.evidence.kind == "rounds", result)
        rounds = _rounds(concepts.matrix, least_size(result), check)
        if rounds is None:
            on_trust = not_rechecked(f"{result.lower_bound} <= {upper}", by_solver=False)
            return Verdict(True, f"no witness lies inside another; {on_trust}")
        _require_one_round(Teacher(concepts, result, measure.examples, check), rounds)
        largest = max(len(sample) for own in rounds[-1] for sample in own)
        require_evidence(largest >= result.lower_bound, result)
        reason = f"playing the rounds again shows that {upper} and {lower}"
        return Verdict(True, reason, proved=result.value is not None)


def _require_one_round(teacher: Teacher, rounds: list[Round]) -> None:
    strays = [
        [row for row, shown in teacher.items() if tuple(sorted(shown)) not in sets[row]]
        for sets in rounds
    ]
    if all(strays):
        raise false_claim(teacher, strays[-1][:1], "{witness} is no subset teaching set of {0}")


def _rounds(matrix: Mask, least: int, check: Check) -> list[Round] | None:
    """From the full samples to the fixed point. None if that would take too long."""
    work = Work(check)
    rounds = [[{tuple(enumerate(row))} for row in matrix.tolist()]]
    while len(rounds) < 2 or rounds[-1] != rounds[-2]:
        if (smaller := _next_round(rounds[-1], least, work)) is None:
            return None
        rounds.append(smaller)
    return rounds


def _next_round(sets: Round, least: int, work: Work) -> Round | None:
    """Size by size, list the parts of every set, with the concepts that each belongs to."""
    smaller: dict[int, set[Sample]] = {}
    sizes = [len(next(iter(own))) for own in sets]
    for size in count(least):
        # At their own size, a concept's sets lie inside no other's.
        smaller = {row: sets[row] for row in range(len(sets)) if sizes[row] == size} | smaller
        if len(smaller) == len(sets):
            break
        parts = sum(len(own) * math.comb(k, size) for own, k in zip(sets, sizes, strict=True))
        if not work.spend(parts * (1 + size)):
            return None
        owners: dict[Sample, set[int]] = defaultdict(set)
        for row, own in enumerate(sets):
            for part in chain.from_iterable(combinations(sample, size) for sample in own):
                owners[part].add(row)
        found: dict[int, set[Sample]] = defaultdict(set)
        for part, rows in owners.items():
            if len(rows) == 1:
                found[rows.pop()].add(part)
        smaller = found | smaller
    return [smaller[row] for row in range(len(sets))]


# --------------------------------------------------------------------------------------------------
# Anyone's matching of concepts to witnesses, checked on the graph itself.


@gives_verdict
def check_matching(graph: "nx.Graph[Any]", answer: object, size: str | None) -> Verdict:
    """A result is checked whole, unless `size` names another attribute than its own."""
    if isinstance(answer, Dimension):
        if answer.measure != TEACHING_SIZE:
            raise InputError(f"this result of {answer.measure} is about a class, not a graph")
        own_size = answer.question.get("size", "size")
        if size in (None, own_size):
            return _check_graph_result(_Graph(graph, own_size), answer)
        answer = answer.teacher
    if not isinstance(answer, Mapping):
        raise InputError(f"a teacher must map each concept to its witness; got {answer!r:.60}")
    sized = _Graph(graph, size or "size")
    teacher = sized.teacher(answer)
    sized.require_teacher(teacher, set(teacher))
    return Verdict(True, f"the teacher shows that {TEACHING_SIZE} <= {sized.largest(teacher)}")


def require_matching(graph: "nx.Graph[Any]", teacher: Mapping[Label, Label]) -> None:
    holders: dict[Label, Label] = {}
    for concept, witness in teacher.items():
        if not (graph.has_edge(concept, witness) or graph.has_edge(witness, concept)):
            reason = f"no edge joins {concept!r} to {witness!r}"
            raise FalseClaimError(reason, Clash((concept,), (witness,)))
        if (other := holders.setdefault(witness, concept)) != concept:
            reason = f"{other!r} and {concept!r} have the same witness {witness!r}"
            raise FalseClaimError(reason, Clash((other, concept), (witness,)))


class _Graph:
    def __init__(self, graph: "nx.Graph[Any]", size: str) -> None:
        self._graph, self._size = graph.to_undirected(as_view=True), size
        self._nodes = list(graph)
        self._places = numbering(self._nodes)

    def nodes(self, labels: Iterable[object]) -> list[Label]:
        """The graph's own nodes, also from the form that they take in JSON."""
        try:
            return [self._nodes[self._places[as_label(label)]] for label in labels]
        except KeyError as error:
            raise InputError(f"the answer names {error}, which is not in the graph") from None

    def teacher(self, given: Mapping[Any, Any]) -> dict[Label, Label]:
        return dict(zip(self.nodes(given), self.nodes(given.values()), strict=True))

    def require_teacher(self, teacher: Mapping[Label, Label], concepts: set[Label]) -> None:
        """The answer must name one end of each edge, and every node that has no size."""
        graph = self._graph
        others = [node for node in graph if node not in concepts]
        unsized = [node for node in others if self._size not in graph.nodes[node]]
        why = f"and a node with no attribute {self._size!r} cannot be a witness"
        require(not unsized, f"the answer leaves out {listed(unsized)}, {why}")
        sides = {graph.nodes[concept].get("bipartite") for concept in concepts}
        if len(sides) == 1 and None not in sides:
            beside = [node for node in others if graph.nodes[node].get("bipartite") in sides]
            why = "which the attribute 'bipartite' puts among the concepts"
            require(not beside, f"the answer leaves out {listed(beside)}, {why}")
        for one, other in graph.edges():
            if (one in concepts) == (other in concepts):
                kind = "concepts" if one in concepts else "witnesses"
                raise FalseClaimError(f"an edge joins {one!r} and {other!r}, which are both {kind}")
        require_matching(graph, teacher)

    def largest(self, teacher: Mapping[Label, Label]) -> float:
        return max((size_of(self._graph, w, self._size) for w in teacher.values()), default=0)

    def shortage(self, concepts: set[Label], below: Any) -> int:
        """By how many these concepts outnumber their witnesses that are smaller than `below`."""
        fitting = {witness for concept in concepts for witness in self._graph[concept]}
        return len(concepts) - sum(size_of(self._graph, w, self._size) < below for w in fitting)

    def could_teach_more(self, teacher: Mapping[Label, Label], untaught: list[Label]) -> bool:
        """Whether some chain of swaps ends at a free witness (Berge, 1957)."""
        holders = {witness: concept for concept, witness in teacher.items()}
        waiting = list(untaught)
        seen = set()
        while waiting:
            for witness in self._graph[waiting.pop()]:
                if witness not in holders:
                    return True
                if witness not in seen:
                    seen.add(witness)
                    waiting.append(holders[witness])
        return False


def _check_graph_result(graph: _Graph, result: Dimension) -> Verdict:
    require_form(replace(result, question={}))
    require(
        result.plan is None and result.learner is None, "a teaching size has no plan or learner"
    )
    teacher, untaught = graph.teacher(result.teacher), graph.nodes(result.untaught)
    concepts = {*teacher, *untaught}
    require(
        len(concepts) == len(result.teacher) + len(untaught), "the result names a concept twice"
    )
    graph.require_teacher(teacher, concepts)
    require_teacher_or_proof(result)
    require(
        not graph.could_teach_more(teacher, untaught),
        "more concepts can be taught than the teacher has",
    )
    may_skip = len(untaught) if result.question.get("partial") else 0
    attained = graph.largest(teacher) if len(untaught) == may_skip else math.inf
    require_upper_bound(result, attained)
    violator = set(graph.nodes(result.evidence.concepts))
    if result.lower_bound > 0:
        require_evidence(result.evidence.kind == "hall-violator" and violator <= concepts, result)
        require_evidence(graph.shortage(violator, result.lower_bound) > may_skip, result)

    lower, upper = f"{TEACHING_SIZE} >= {result.lower_bound}", f"{TEACHING_SIZE} <= {attained}"
    claims = [f"the evidence shows that {lower}"]
    if attained < math.inf:
        claims.insert(0, f"the teacher shows that {upper}")
    if may_skip:
        claims.insert(0, f"no teacher can teach more than {len(teacher)} of them")
    scope = f"for {count_of(len(concepts), 'concept')}, "
    return Verdict(True, scope + "; ".join(claims), proved=result.value is not None)
