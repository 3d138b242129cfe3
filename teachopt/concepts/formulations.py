"""The concept-class problems as complete Pyomo models, with their names explained."""

from typing import Any

import numpy as np

from teachopt.concepts.answer import Question, Sample
from teachopt.concepts.matching.solve import model_edges
from teachopt.concepts.matching.witnesses import Edges
from teachopt.core.arguments import whole_number
from teachopt.core.labels import position
from teachopt.core.limits import MAX_MODEL_SIZE, require_within
from teachopt.core.matrices import Indices
from teachopt.models import concepts as models
from teachopt.models import cover, matching
from teachopt.models.parts import Model, with_legend
from teachopt.models.point import Point
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import examples_from
from teachopt.results.dimension import witness_text
from teachopt.solvers.run import Run


def teaching_set(
    concepts: ConceptClass,
    *,
    concept: Any = None,
    among: Any = None,
    positive: bool = False,
    empty_witness: bool = True,
) -> Model:
    labels, matrix = concepts.concepts, concepts.matrix
    if among is not None:
        kept = [*among, *([] if concept is None else [concept])]
        rows = sorted({position(labels, label, "concept") for label in kept})
        subclass = ConceptClass.from_matrix(
            matrix[rows], concepts=[labels[r] for r in rows], domain=concepts.domain
        )
        return teaching_set(
            subclass, concept=concept, positive=positive, empty_witness=empty_witness
        )
    if concept is None:
        return _pairwise(models.teaching_sets, concepts, positive, empty_witness)
    row = position(labels, concept, "concept")
    differing = matrix[row] > matrix if positive else matrix[row] != matrix
    # The concept needs no telling from itself; its row says that the witness is not empty.
    differing[row] = matrix[row] | (not positive)
    rivals = np.flatnonzero((np.arange(len(matrix)) != row) | (not empty_witness))
    model = cover.set_cover(differing[rivals], np.ones(matrix.shape[1]))
    model.name, model.doc = "teaching-set", "The optimum is the size of the smallest teaching set."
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
        _pairwise(models.preference_order, concepts, positive, empty_witness),
        beats=lambda pair: f"{labels[pair[0]]!r} is preferred to {labels[pair[1]]!r}",
        rank=lambda concept: f"how much {labels[concept]!r} is preferred",
    )


def non_clashing(
    concepts: ConceptClass, *, positive: bool = False, empty_witness: bool = True
) -> Model:
    return _pairwise(models.non_clashing, concepts, positive, empty_witness)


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
    return matching_model(question, *model_edges(question, None, max_size))


def matching_model(question: Question, edges: Edges, exclusive: list[Indices]) -> Model:
    labels, witness = question.concepts.concepts, edges.witness_ids()
    first_edge = np.unique(witness, return_index=True)[1]

    def text(edge: int) -> str:
        ((concept, sample),) = (
            edges.take(np.array([edge])).samples(question.matrix.shape[1]).items()
        )
        return witness_text(question.witness(concept, sample))

    return with_legend(
        matching.saturating_matching(
            len(labels), edges.concept, witness, edges.sizes, exclusive=exclusive
        ),
        match=lambda edge: f"teach {labels[edges.concept[edge]]!r} by {text(edge)}",
        uses=lambda size: f"some witness has {size} examples or more",
        taught=lambda concept: f"{labels[concept]!r} has one witness",
        distinct=lambda witness: f"at most one concept takes {text(first_edge[witness])}",
    )


def shattered_set(concepts: ConceptClass) -> Model:
    count, width = concepts.matrix.shape
    slots = min(count.bit_length() - 1, width)
    require_within(2**slots * count * width, 10 * MAX_MODEL_SIZE, "nonzeros in the model")
    return with_legend(
        models.shattered_set(concepts.matrix, slots),
        pick=lambda index: f"element {index[0]} of the set is {concepts.domain[index[1]]!r}",
        mix=lambda index: f"pattern {index[0]:b} comes from {concepts.concepts[index[1]]!r}",
    )


def _pairwise(build: Any, concepts: ConceptClass, positive: bool, empty_witness: bool) -> Model:
    labels, domain = concepts.concepts, concepts.domain
    require_within(len(labels) ** 2 * len(domain), 10 * MAX_MODEL_SIZE, "nonzeros in the model")
    model = build(concepts.matrix, positive=positive)
    if not empty_witness:
        models.forbid_empty_witnesses(model, len(labels))
    return with_legend(
        model,
        show=lambda index: f"the witness of {labels[index[0]]!r} shows {domain[index[1]]!r}",
        size=lambda _: "the size of the largest witness",
        within=lambda concept: f"the witness of {labels[concept]!r} is within that size",
        separates=lambda pair: f"tell {labels[pair[0]]!r} from {labels[pair[1]]!r}",
    )
