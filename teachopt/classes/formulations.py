"""The concept-class problems as complete Pyomo models, with their names explained."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import networkx as nx
import numpy as np

from teachopt.classes import one_concept, readings
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import witness_text
from teachopt.classes.examples import Examples, examples_from
from teachopt.classes.extended import MOST_ELEMENTS, minimal_samples
from teachopt.classes.matching import model_edges
from teachopt.classes.measures import MEASURES
from teachopt.classes.question import MERGE_REMEDY, Question
from teachopt.classes.readings import ClassSource, GraphSource
from teachopt.classes.teaching_size import MatchingSearch
from teachopt.classes.vc import largest_shatterable
from teachopt.classes.witness_graph import read_graph
from teachopt.classes.witnesses import Edges
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import ComputedLabels, Label, position
from teachopt.core.limits import MAX_MODEL_SIZE, MAX_NONZEROS, require_within
from teachopt.core.matrices import Indices
from teachopt.core.pacing import never_stop
from teachopt.core.wording import count_of
from teachopt.models import classes as models
from teachopt.models import cover, labellings, matching
from teachopt.models.legend import NUMBERS, Axis, Meaning, as_index, with_legend
from teachopt.models.matching import Graph, smallest_matching
from teachopt.models.origin import with_source
from teachopt.models.parts import Model
from teachopt.solvers.formulation import Formulation
from teachopt.solvers.run import Run

_SUFFIXES = {Examples.LABELED: "", Examples.SETS: "+", Examples.MULTISETS: "++"}


def measure_name(stem: str, examples: Examples) -> str:
    return stem + _SUFFIXES[examples]


def teaching_set(
    concepts: ConceptClass,
    *,
    concept: object = None,
    among: Iterable[object] | None = None,
    positive: bool = False,
    empty_witness: bool = True,
    by_label: bool = False,
) -> Model:
    """The model of `td`, or of one `concept`'s teaching set, in the class or `among` a part."""
    count = len(concepts)
    if among is not None:
        part = concepts.subclass([*among] if concept is None else [*among, concept])
        concepts = part if len(part) < count else concepts
    if concept is None:
        model = _pairwise(models.teaching_sets, "td", concepts, positive, empty_witness, by_label)
        # The optimum for a part of the class is no dimension of the class.
        return model if len(concepts) == count else with_source(model, None)
    row = position(concepts.concepts, concept, "concept")
    return _one_teaching_set(concepts, row, positive, empty_witness, by_label)


def _one_teaching_set(
    concepts: ConceptClass, row: int, positive: bool, empty_witness: bool, by_label: bool
) -> Model:
    """Cover the rivals of one concept by the examples that rule them out."""
    labels, matrix = concepts.concepts, concepts.matrix
    differing = matrix[row] & ~matrix if positive else matrix[row] != matrix
    rivals = np.arange(len(matrix))
    if empty_witness:
        rivals = np.delete(rivals, row)
    else:
        # The concept needs no telling from itself; its row says that the witness is not empty.
        differing[row] = matrix[row] if positive else True
    elements = Axis(concepts.domain, by_label)
    others = Axis([labels[r] for r in rivals.tolist()], by_label)
    sides = cover.Side("elements", elements.indices()), cover.Side("rivals", others.indices())
    model = cover.set_cover(differing[rivals], np.ones(matrix.shape[1]), *sides)
    model.name = "teaching-set"
    model.doc = "The optimum is the size of the smallest teaching set."
    tasks = ["show something" if r == row else f"rule out {labels[r]!r}" for r in rivals.tolist()]
    return with_legend(
        model,
        show=Meaning("show {!r}", elements),
        cover=Meaning("{}", dict(zip(model.rivals, tasks, strict=True))),
    )


def preference_order(
    concepts: ConceptClass,
    *,
    positive: bool = False,
    empty_witness: bool = True,
    by_label: bool = False,
) -> Model:
    labels = Axis(concepts.concepts, by_label)
    return with_legend(
        _pairwise(models.preference_order, "rtd", concepts, positive, empty_witness, by_label),
        beats=Meaning("{!r} is preferred to {!r}", labels, labels),
        rank=Meaning("how much {!r} is preferred", labels),
    )


def non_clashing(
    concepts: ConceptClass,
    *,
    positive: bool = False,
    empty_witness: bool = True,
    by_label: bool = False,
) -> Model:
    return _pairwise(models.non_clashing, "nctd", concepts, positive, empty_witness, by_label)


def saturating_matching(
    concepts: ConceptClass,
    *,
    positive: bool = False,
    multisets: bool = False,
    empty_witness: bool = True,
    max_size: int | None = None,
    by_label: bool = False,
) -> Model:
    question = Question(concepts, examples_from(positive, multisets), empty_witness, Run())
    if max_size is not None:
        whole_number(max_size, "max_size", least=question.least)
    edges, exclusive = model_edges(question, max_size=max_size)
    source = ClassSource(
        concepts,
        measure_name("lbtd", question.examples),
        bool(empty_witness),
        edges=edges,
        has_size_limit=max_size is not None,
    )
    return with_source(matching_model(question, edges, exclusive, by_label), source)


def matching_model(
    question: Question, edges: Edges, exclusive: list[Indices], by_label: bool
) -> Model:
    witness_ids = edges.witness_ids()
    _, firsts = np.unique(witness_ids, return_index=True)
    witness = partial(_witness_at, question, edges.take(firsts))
    witnesses = ComputedLabels(len(firsts), witness)
    graph = _graph(question.concepts.concepts, witnesses, edges.concept, witness_ids, by_label)
    model = matching.saturating_matching(graph, edges.sizes, exclusive=exclusive)
    concepts, texts = Axis(question.concepts.concepts, by_label), _Texts(Axis(witnesses, by_label))
    return with_legend(
        model,
        match=_edge_meaning("teach {!r} by {}", graph, concepts, texts),
        uses=Meaning(
            "some witness has {}", {k: f"{count_of(k, 'example')} or more" for k in model.sizes}
        ),
        taught=Meaning("{!r} has one witness", concepts),
        distinct=Meaning("at most one concept takes {}", texts),
    )


def _witness_at(question: Question, edges: Edges, edge: int) -> Label:
    (decoded,) = edges.take(np.array([edge])).decoded(question.matrix.shape[1])
    return question.witness(*decoded)


@dataclass(frozen=True)
class _Texts:
    """Witnesses as they are printed."""

    witnesses: Axis

    def __getitem__(self, index: Any) -> str:
        return witness_text(cast(Any, self.witnesses[index]), whole=True)


def _graph(
    concepts: Sequence[Label],
    witnesses: Sequence[Label],
    concept: Indices,
    witness: Indices,
    by_label: bool,
) -> Graph:
    names = [list(map(as_index, side)) if by_label else None for side in (concepts, witnesses)]
    return Graph(len(concepts), concept, witness, *names)


def _edge_meaning(template: str, graph: Graph, concepts: Axis, witnesses: object) -> Meaning:
    ends = None if concepts.by_label else np.column_stack([graph.concept, graph.witness])
    return Meaning(template, concepts, witnesses, parts=ends)


def shattered_set(concepts: ConceptClass, *, by_label: bool = False) -> Model:
    count, width = concepts.matrix.shape
    slots = largest_shatterable(concepts.matrix)
    require_within(2**slots * count * width, MAX_NONZEROS, "nonzeros in the model")
    labels, elements = Axis(concepts.concepts, by_label), Axis(concepts.domain, by_label)
    names = models.Names(labels.indices(), elements.indices())
    model = models.shattered_set(concepts.matrix, slots, names)
    return with_legend(
        with_source(model, ClassSource(concepts, "vcd")),
        pick=Meaning("element {} of the set is {!r}", NUMBERS, elements),
        mix=Meaning("pattern {:b} comes from {!r}", NUMBERS, labels),
    )


def _pairwise(
    build: Callable[..., Model],
    stem: str,
    concepts: ConceptClass,
    positive: bool,
    empty_witness: bool,
    by_label: bool,
) -> Model:
    """A model with a witness for each concept and a constraint for each pair, and its legend."""
    labels, elements = Axis(concepts.concepts, by_label), Axis(concepts.domain, by_label)
    require_within(len(concepts) * concepts.matrix.size, MAX_NONZEROS, "nonzeros in the model")
    names = models.Names(labels.indices(), elements.indices())
    model = build(concepts.matrix, positive=positive, names=names)
    if not empty_witness:
        models.forbid_empty_witnesses(model)
    measure = measure_name(stem, examples_from(positive, False))
    with_source(model, ClassSource(concepts, measure, bool(empty_witness)))
    return with_legend(
        model,
        show=Meaning("the witness of {!r} shows {!r}", labels, elements),
        size=Meaning("the size of the largest witness"),
        within=Meaning("the witness of {!r} is within that size", labels),
        separates=Meaning("tell {!r} from {!r}", labels, labels),
    )


def hard_labelling(concepts: ConceptClass, *, by_label: bool = False) -> Model:
    require_within(len(concepts.domain), MOST_ELEMENTS, "elements for the complete model of xtd")
    if not concepts.domain:
        raise InputError("a class with no elements has no labelling to choose")
    if len(concepts.merge_repeats()) < len(concepts):
        raise InputError(f"xtd is infinite, since two concepts are equal; {MERGE_REMEDY}")
    samples = minimal_samples(concepts.matrix, never_stop)
    require_within(samples.size, MAX_MODEL_SIZE, "nonzeros in the model")
    elements = Axis(concepts.domain, by_label)
    model = labellings.hard_labelling(samples == 1, samples == 0, elements.indices())
    return with_legend(
        with_source(model, ClassSource(concepts, "xtd")),
        label=Meaning("the labelling holds {!r}", elements),
        exceeds=Meaning("it needs more than {}", [count_of(k, "example") for k in model.sizes]),
    )


def teaching_size_model(
    graph: "nx.Graph[Any]",
    *,
    concepts: Iterable[object] | None = None,
    size: str = "size",
    partial: bool = False,
    by_label: bool = False,
) -> Model:
    """The default `concepts` are the nodes whose `bipartite` is 0, as NetworkX has it."""
    if concepts is None:
        concepts = [node for node in graph if graph.nodes[node].get("bipartite") == 0]
        if not concepts:
            raise InputError("name the graph's concepts with concepts=, or give them bipartite=0")
    read = read_graph(graph, concepts, size)
    taught = len(read.concepts)
    if partial:
        taught = MatchingSearch(read, size, partial=True, run=Run()).most_taught()
    edges = _graph(read.concepts, read.witnesses, read.concept, read.witness, by_label)
    model = smallest_matching(edges, read.level, read.sizes, taught)
    labels, witnesses = Axis(read.concepts, by_label), Axis(read.witnesses, by_label)
    return with_legend(
        with_source(model, GraphSource(read, size, bool(partial))),
        match=_edge_meaning("teach {!r} by {!r}", edges, labels, witnesses),
        uses=Meaning("some witness has size {} or more", read.sizes),
        one_witness=Meaning("{!r} has at most one witness", labels),
        distinct=Meaning("at most one concept takes {!r}", witnesses),
    )


FORMULATIONS = (
    Formulation(
        name="teaching-set",
        takes=ConceptClass,
        build=teaching_set,
        answer=partial(readings.teacher, MEASURES),
        question="td, or one concept's teaching set.",
    ),
    Formulation(
        name="robust-cover",
        takes=ConceptClass,
        build=one_concept.robust_cover,
        answer=one_concept.read_lesson,
        question="One concept's smallest lesson that survives lost and flipped examples.",
    ),
    Formulation(
        name="noisy-learner",
        takes=ConceptClass,
        build=one_concept.noisy_model,
        answer=one_concept.read_lesson,
        question="One concept's smallest lesson for a noisy Bayesian learner.",
    ),
    Formulation(
        name="preference-order",
        takes=ConceptClass,
        build=preference_order,
        answer=partial(readings.teacher, MEASURES),
        question="rtd and pbtd.",
    ),
    Formulation(
        name="non-clashing",
        takes=ConceptClass,
        build=non_clashing,
        answer=partial(readings.teacher, MEASURES),
        question="nctd.",
    ),
    Formulation(
        name="saturating-matching",
        takes=ConceptClass,
        build=saturating_matching,
        answer=partial(readings.teacher, MEASURES),
        question="lbtd.",
    ),
    Formulation(
        name="shattered-set",
        takes=ConceptClass,
        build=shattered_set,
        answer=readings.shattered_set,
        question="vcd. It maximizes.",
    ),
    Formulation(
        name="hard-labelling",
        takes=ConceptClass,
        build=hard_labelling,
        answer=readings.hard_labelling,
        question="xtd. It maximizes.",
    ),
    Formulation(
        name="teaching-size",
        takes=nx.Graph,
        build=teaching_size_model,
        answer=readings.graph_matching,
        question="The matching whose largest witness is smallest.",
    ),
)
