"""The probabilistic problems as Pyomo models, with their names explained."""

from functools import partial

from teachopt.classes import readings
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.examples import PRIORS, examples_from
from teachopt.classes.formulations import matching_model, measure_name
from teachopt.classes.matching import model_edges
from teachopt.classes.question import Question
from teachopt.classes.readings import ClassSource
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.errors import InputError
from teachopt.core.labels import position
from teachopt.core.limits import MAX_WITNESS_SIZE, require_within
from teachopt.models import likelihood, matching
from teachopt.models.origin import with_source
from teachopt.models.parts import Model, with_legend
from teachopt.probabilistic.best import MEASURES, give_longest_runs, restriction_for
from teachopt.probabilistic.given import MultisetSearch
from teachopt.probabilistic.learner import numbered
from teachopt.probabilistic.wsc import WSCLearner
from teachopt.solvers.formulation import Formulation
from teachopt.solvers.run import Run


def sampling_matching(
    concepts: ConceptClass,
    *,
    multisets: bool = False,
    prior: str = "free",
    empty_witness: bool = True,
) -> Model:
    """WSCTD: a matching of concepts to the witnesses that sampling can use."""
    question = Question(concepts, examples_from(True, multisets), empty_witness, Run())
    sizes = concepts.matrix.sum(axis=1)
    has_empty_concept = (sizes == 0).any()
    repeats_single_element = (concepts.matrix[sizes == 1].sum(axis=0) > 1).any()
    if has_empty_concept or (multisets and repeats_single_element):
        raise InputError(
            "WSCTD is infinite here: a concept is empty, or two are one single element"
        )
    restriction = restriction_for(question, one_of(prior, PRIORS, "prior"))
    edges, exclusive = model_edges(question, restriction)
    model = matching_model(question, edges, exclusive)
    model.name = "sampling-matching"
    measure = measure_name("wsctd", question.examples)
    return with_source(model, ClassSource(concepts, measure, bool(empty_witness), prior, edges))


def likelihood_witness(
    learner: WSCLearner, *, concept: object = None, max_size: int = 100, empty_witness: bool = True
) -> Model:
    """The fewest draws with replacement that make one concept no less likely than any other."""
    if not learner.replacement:
        raise InputError("without replacement the odds are not linear, so there is no model")
    if concept is None:
        raise InputError(
            "likelihood-witness is for one concept; name it with concept=, or --concept"
        )
    require_within(whole_number(max_size, "max_size", least=1), MAX_WITNESS_SIZE, "max_size")
    row = position(learner.concepts, concept, "concept")
    search = MultisetSearch(numbered(learner), row, Run())
    elements = search.odds.elements.tolist()
    rivals = search.odds.rivals.tolist()
    least = 0 if empty_witness else 1
    return with_legend(
        search.model(least, max_size),
        draws=lambda place: f"how often {learner.domain[elements[place]]!r} is shown",
        beats=lambda place: f"be no less likely than {learner.concepts[rivals[place]]!r}",
    )


FORMULATIONS = (
    Formulation(
        name="sampling-matching",
        takes=ConceptClass,
        build=sampling_matching,
        read=matching.read_matched_edges,
        answer=partial(readings.teacher, MEASURES, tidy=give_longest_runs),
        question="wsctd.",
    ),
    Formulation(
        name="likelihood-witness",
        takes=WSCLearner,
        build=likelihood_witness,
        read=likelihood.read_draws,
        question="A relaxation: a lower bound on one concept's smallest witness.",
    ),
)
