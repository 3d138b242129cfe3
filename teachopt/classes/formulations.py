"""The concept-class problems as complete Pyomo models, with their names explained."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

from teachopt.classes import readings
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import witness_text
from teachopt.classes.examples import Examples, examples_from
from teachopt.classes.extended import MOST_ELEMENTS, minimal_samples
from teachopt.classes.matching import model_edges
from teachopt.classes.measures import MEASURES
from teachopt.classes.question import MERGE_REMEDY, Question, Sample
from teachopt.classes.readings import ClassSource, GraphSource
from teachopt.classes.teaching_size import MatchingSearch
from teachopt.classes.vc import largest_shatterable
from teachopt.classes.witness_graph import read_graph
from teachopt.classes.witnesses import Edges
from teachopt.core.arguments import whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import position
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.matrices import Indices
from teachopt.core.pacing import never_stop
from teachopt.core.wording import count_of
from teachopt.models import classes as models
from teachopt.models import cover, labellings, matching
from teachopt.models.matching import smallest_matching
from teachopt.models.origin import with_source
from teachopt.models.parts import Model, with_legend
from teachopt.models.point import Point
from teachopt.solvers.formulation import Formulation
from teachopt.solvers.run import Run

# These models are limited by their nonzeros, which are allowed to outnumber the variables.
_MAX_NONZEROS = 10 * MAX_MODEL_SIZE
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
) -> Model:
    """The model of `td`, or of one `concept`'s teaching set, in the class or `among` a part."""
    count = len(concepts)
    if among is not None:
        kept = list(among)
        if concept is not None:
            kept.append(concept)
        part = concepts.subclass(kept)
        concepts = part if len(part) < count else concepts
    if concept is None:
        model = _pairwise(models.teaching_sets, "td", concepts, positive, empty_witness)
        # The optimum for a part of the class is no dimension of the class.
        return model if len(concepts) == count else with_source(model, None)
    row = position(concepts.concepts, concept, "concept")
    return _one_teaching_set(concepts, row, positive, empty_witness)


def _one_teaching_set(
    concepts: ConceptClass, row: int, positive: bool, empty_witness: bool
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
    model = cover.set_cover(differing[rivals], np.ones(matrix.shape[1]))
    model.name = "teaching-set"
    model.doc = "The optimum is the size of the smallest teaching set."
    return with_legend(
        model,
        show=lambda element: f"show {concepts.domain[element]!r}",
        cover=lambda r: "show something" if rivals[r] == row else f"rule out {labels[rivals[r]]!r}",
    )


def read_teaching_sets(point: Point) -> dict[int, Sample] | Sample:
    """The elements that are shown for each concept, or for the one `concept` that was named."""
    if point.layout.model.component("cover") is not None:
        return tuple(cover.read_shown(point).tolist())
    return models.read_witnesses(point)


def preference_order(
    concepts: ConceptClass, *, positive: bool = False, empty_witness: bool = True
) -> Model:
    labels = concepts.concepts
    return with_legend(
        _pairwise(models.preference_order, "rtd", concepts, positive, empty_witness),
        beats=lambda pair: f"{labels[pair[0]]!r} is preferred to {labels[pair[1]]!r}",
        rank=lambda concept: f"how much {labels[concept]!r} is preferred",
    )


def non_clashing(
    concepts: ConceptClass, *, positive: bool = False, empty_witness: bool = True
) -> Model:
    return _pairwise(models.non_clashing, "nctd", concepts, positive, empty_witness)


def saturating_matching(
    concepts: ConceptClass,
    *,
    positive: bool = False,
    multisets: bool = False,
    empty_witness: bool = True,
    max_size: int | None = None,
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
    return with_source(matching_model(question, edges, exclusive), source)


def matching_model(question: Question, edges: Edges, exclusive: list[Indices]) -> Model:
    labels = question.concepts.concepts
    witness_ids = edges.witness_ids()
    _, first_edge = np.unique(witness_ids, return_index=True)

    def text(edge: int) -> str:
        only_edge = edges.take(np.array([edge]))
        concept, sample = next(only_edge.decoded(question.matrix.shape[1]))
        return witness_text(question.witness(concept, sample), whole=True)

    return with_legend(
        matching.saturating_matching(
            len(labels), edges.concept, witness_ids, edges.sizes, exclusive=exclusive
        ),
        match=lambda edge: f"teach {labels[edges.concept[edge]]!r} by {text(edge)}",
        uses=lambda size: f"some witness has {count_of(size, 'example')} or more",
        taught=lambda concept: f"{labels[concept]!r} has one witness",
        distinct=lambda witness: f"at most one concept takes {text(first_edge[witness])}",
    )


def shattered_set(concepts: ConceptClass) -> Model:
    count, width = concepts.matrix.shape
    slots = largest_shatterable(concepts.matrix)
    require_within(2**slots * count * width, _MAX_NONZEROS, "nonzeros in the model")
    return with_legend(
        with_source(models.shattered_set(concepts.matrix, slots), ClassSource(concepts, "vcd")),
        pick=lambda index: f"element {index[0]} of the set is {concepts.domain[index[1]]!r}",
        mix=lambda index: f"pattern {index[0]:b} comes from {concepts.concepts[index[1]]!r}",
    )


def _pairwise(
    build: Callable[..., Model],
    stem: str,
    concepts: ConceptClass,
    positive: bool,
    empty_witness: bool,
) -> Model:
    """A model with a witness for each concept and a constraint for each pair, and its legend."""
    labels, domain = concepts.concepts, concepts.domain
    require_within(len(labels) ** 2 * len(domain), _MAX_NONZEROS, "nonzeros in the model")
    model = build(concepts.matrix, positive=positive)
    if not empty_witness:
        models.forbid_empty_witnesses(model, len(labels))
    measure = measure_name(stem, examples_from(positive, False))
    with_source(model, ClassSource(concepts, measure, bool(empty_witness)))
    return with_legend(
        model,
        show=lambda index: f"the witness of {labels[index[0]]!r} shows {domain[index[1]]!r}",
        size=lambda _: "the size of the largest witness",
        within=lambda concept: f"the witness of {labels[concept]!r} is within that size",
        separates=lambda pair: f"tell {labels[pair[0]]!r} from {labels[pair[1]]!r}",
    )


# --------------------------------------------------------------------------------------------------
# The extended teaching dimension as a complete Pyomo model, with its names explained.


def hard_labelling(concepts: ConceptClass) -> Model:
    require_within(len(concepts.domain), MOST_ELEMENTS, "elements for the complete model of xtd")
    if not concepts.domain:
        raise InputError("a class with no elements has no labelling to choose")
    if len(concepts.merge_repeats()) < len(concepts):
        raise InputError(f"xtd is infinite, since two concepts are equal; {MERGE_REMEDY}")
    samples = minimal_samples(concepts.matrix, never_stop)
    require_within(samples.size, MAX_MODEL_SIZE, "nonzeros in the model")
    model = labellings.hard_labelling(samples == 1, samples == 0)
    return with_legend(
        with_source(model, ClassSource(concepts, "xtd")),
        label=lambda element: f"the labelling holds {concepts.domain[element]!r}",
        exceeds=lambda size: f"it needs more than {count_of(size, 'example')}",
    )


def teaching_size_model(
    graph: "nx.Graph[Any]",
    *,
    concepts: Iterable[object] | None = None,
    size: str = "size",
    partial: bool = False,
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
    model = smallest_matching(read.concept, read.witness, read.level, read.sizes, taught)

    def edge(index: int) -> str:
        concept, witness = read.concepts[read.concept[index]], read.witnesses[read.witness[index]]
        return f"teach {concept!r} by {witness!r}"

    return with_legend(
        with_source(model, GraphSource(read, size, bool(partial))),
        match=edge,
        uses=lambda level: f"some witness has size {read.sizes[level]} or more",
        one_witness=lambda concept: f"{read.concepts[concept]!r} has at most one witness",
        distinct=lambda witness: f"at most one concept takes {read.witnesses[witness]!r}",
    )


FORMULATIONS = (
    Formulation(
        name="teaching-set",
        takes=ConceptClass,
        build=teaching_set,
        read=read_teaching_sets,
        answer=partial(readings.teacher, MEASURES),
        question="td, or one concept's teaching set.",
    ),
    Formulation(
        name="preference-order",
        takes=ConceptClass,
        build=preference_order,
        read=models.read_witnesses,
        answer=partial(readings.teacher, MEASURES),
        question="rtd and pbtd.",
    ),
    Formulation(
        name="non-clashing",
        takes=ConceptClass,
        build=non_clashing,
        read=models.read_witnesses,
        answer=partial(readings.teacher, MEASURES),
        question="nctd.",
    ),
    Formulation(
        name="saturating-matching",
        takes=ConceptClass,
        build=saturating_matching,
        read=matching.read_matched_edges,
        answer=partial(readings.teacher, MEASURES),
        question="lbtd.",
    ),
    Formulation(
        name="shattered-set",
        takes=ConceptClass,
        build=shattered_set,
        read=models.read_shattered_set,
        answer=readings.shattered_set,
        question="vcd. It maximizes.",
    ),
    Formulation(
        name="hard-labelling",
        takes=ConceptClass,
        build=hard_labelling,
        read=labellings.read_labelling,
        answer=readings.hard_labelling,
        question="xtd. It maximizes.",
    ),
    Formulation(
        name="teaching-size",
        takes=nx.Graph,
        build=teaching_size_model,
        read=matching.read_matched_edges,
        answer=readings.graph_matching,
        question="The matching whose largest witness is smallest.",
    ),
)
