"""The probabilistic problems as Pyomo models, with their names explained."""

from typing import Any

from teachopt.concepts.answer import Question
from teachopt.concepts.formulations import matching_model
from teachopt.concepts.matching.solve import model_edges
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import position
from teachopt.core.limits import MAX_WITNESS_SIZE, require_within
from teachopt.models.parts import Model, with_legend
from teachopt.probabilistic.best.restrictions import restriction_for
from teachopt.probabilistic.distributions.wsc import WSCLearner
from teachopt.probabilistic.given.multiset_search import MultisetSearch
from teachopt.probabilistic.given.odds import Odds
from teachopt.problems.concept_class import ConceptClass
from teachopt.problems.examples import PRIORS, examples_from
from teachopt.solvers.run import Run


def sampling_matching(
    concepts: ConceptClass,
    *,
    multisets: bool = False,
    prior: str = "free",
    empty_witness: bool = True,
) -> Model:
    question = Question(concepts, examples_from(True, multisets), empty_witness, Run())
    sizes, singles = concepts.matrix.sum(axis=1), concepts.matrix[concepts.matrix.sum(axis=1) == 1]
    if not sizes.all() or (multisets and (singles.sum(axis=0) > 1).any()):
        raise InputError(
            "WSCTD is infinite here: a concept is empty, or two are one single element"
        )
    model = matching_model(
        question, *model_edges(question, restriction_for(question, one_of(prior, PRIORS, "prior")))
    )
    model.name = "sampling-matching"
    return model


def likelihood_witness(
    learner: WSCLearner, *, concept: Any = None, max_size: int = 100, empty_witness: bool = True
) -> Model:
    if not learner.replacement:
        raise InputError("without replacement the odds are not linear, so there is no model")
    if concept is None:
        raise InputError(
            "likelihood-witness is for one concept; name it with concept=, or --concept"
        )
    require_within(whole_number(max_size, "max_size", least=1), MAX_WITNESS_SIZE, "max_size")
    row = position(learner.concepts, concept, "concept")
    search = MultisetSearch(Odds(learner), row, Run())
    return with_legend(
        search.model(int(not empty_witness), max_size),
        draws=lambda place: f"how often {learner.domain[search.elements[place]]!r} is shown",
        beats=lambda rival: f"be no less likely than {learner.concepts[rival + (rival >= row)]!r}",
    )
