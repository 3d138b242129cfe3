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
from teachopt.core.pacing import never_stop
from teachopt.models import likelihood
from teachopt.models.legend import Axis, Meaning, with_legend
from teachopt.models.origin import with_source
from teachopt.models.parts import Model
from teachopt.probabilistic.best import MEASURES, give_longest_runs, restriction_for
from teachopt.probabilistic.given import odds_of, scaled
from teachopt.probabilistic.learner import numbered
from teachopt.probabilistic.sampling import SamplingDistribution
from teachopt.probabilistic.wsc import WSCLearner
from teachopt.solvers.formulation import Formulation
from teachopt.solvers.run import Run


def sampling_matching(
    concepts: ConceptClass,
    *,
    multisets: bool = False,
    prior: str = "free",
    empty_witness: bool = True,
    by_label: bool = False,
) -> Model:
    """WSCTD: a matching of concepts to the witnesses that sampling can use."""
    question = Question(concepts, examples_from(True, multisets), empty_witness, Run())
    sizes = concepts.matrix.sum(axis=1)
    has_empty_concept = (sizes == 0).any()
    repeats_single_element = (concepts.matrix[sizes == 1].sum(axis=0) > 1).any()
    if has_empty_concept or (multisets and repeats_single_element):
        raise InputError(
            "WSCTD is infinite for this class, so it has no model: either a concept is empty, "
            "or two concepts hold just the same one element"
        )
    restriction = restriction_for(question, one_of(prior, PRIORS, "prior"))
    edges, exclusive = model_edges(question, restriction)
    model = matching_model(question, edges, exclusive, by_label)
    model.name = "sampling-matching"
    measure = measure_name("wsctd", question.examples)
    return with_source(model, ClassSource(concepts, measure, bool(empty_witness), prior, edges))


def likelihood_witness(
    learner: WSCLearner,
    *,
    concept: object = None,
    max_size: int = 100,
    empty_witness: bool = True,
    by_label: bool = False,
) -> Model:
    """The fewest draws with replacement that make one concept no less likely than any other."""
    sampling = numbered(learner)
    if not (isinstance(sampling, SamplingDistribution) and sampling.replacement):
        raise InputError("likelihood-witness needs a learner with replacement; use teach_learner")
    if concept is None:
        raise InputError(
            "likelihood-witness is for one concept; name it with concept=, or --concept"
        )
    require_within(whole_number(max_size, "max_size", least=1), MAX_WITNESS_SIZE, "max_size")
    odds = odds_of(sampling, position(learner.concepts, concept, "concept"), never_stop)
    elements = Axis([learner.domain[i] for i in odds.elements.tolist()], by_label)
    rivals = Axis([learner.concepts[i] for i in odds.rivals.tolist()], by_label)
    least = 0 if empty_witness else 1
    model = likelihood.likelihood_witness(
        *scaled(odds, max_size), (), least, max_size, elements.indices(), rivals.indices()
    )
    return with_legend(
        model,
        draws=Meaning("how often {!r} is shown", elements),
        beats=Meaning("be no less likely than {!r}", rivals),
    )


FORMULATIONS = (
    Formulation(
        name="sampling-matching",
        takes=ConceptClass,
        build=sampling_matching,
        answer=partial(readings.teacher, MEASURES, tidy=give_longest_runs),
        question="wsctd.",
    ),
    Formulation(
        name="likelihood-witness",
        takes=WSCLearner,
        build=likelihood_witness,
        question="A relaxation: a lower bound on one concept's smallest witness.",
    ),
)
