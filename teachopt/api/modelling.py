"""A record for each Pyomo model that users can build. The pages under models/ describe them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

import networkx as nx

from teachopt.classes import formulations as classes
from teachopt.classes import readings as dimensions
from teachopt.classes.concept_class import ConceptClass
from teachopt.classes.dimension import Dimension
from teachopt.classes.witnesses import consistency_graph
from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError
from teachopt.extremal.formulations import extremal_class
from teachopt.learners import formulations as learners
from teachopt.learners import readings as named
from teachopt.lessons.lesson import Lesson
from teachopt.lessons.linear_instance import LinearInstance
from teachopt.lessons.pool import Pool, as_linear_instance
from teachopt.models import classes as concepts
from teachopt.models import cones, cover, labellings, likelihood, matching, policies
from teachopt.models.extremal import read_kept
from teachopt.models.origin import with_origin
from teachopt.models.parts import Model
from teachopt.models.point import Point
from teachopt.policies import formulations as linear
from teachopt.policies import readings as lessons
from teachopt.probabilistic import formulations as probabilistic
from teachopt.probabilistic.wsc import WSCLearner

SOLVING = ("solver", "presolve", "time_limit", "seed", "progress")
"""The options of a builder that must solve something first, such as the extreme rays."""


@dataclass(frozen=True, kw_only=True)
class Formulation:
    """One way to state a problem as a model.

    Attributes
    ----------
    takes
        The class of its instances. A `Pool` may stand for a `LinearInstance`, and a
        `ConceptClass` for its consistency graph.
    build
        From an instance and the `options` to the model.
    read
        From the solved model's variables, by name, to the answer in the model's own indices.
    answer
        From the source that the builder left on the model, and a `Solved`, to the checked result.
        None where the point is neither a lesson nor a teacher of a class.
    question
        What the optimum says.
    """

    name: str
    takes: type
    build: Callable[..., Model]
    read: Callable[[Point], object]
    answer: Callable[..., Lesson | Dimension | None] | None = None
    question: str

    @property
    def options(self) -> tuple[str, ...]:
        """The builder's keywords. Its `**solving` stands for all of `SOLVING`."""
        options: list[str] = []
        for parameter in inspect.signature(self.build).parameters.values():
            if parameter.kind is parameter.KEYWORD_ONLY:
                options.append(parameter.name)
            elif parameter.kind is parameter.VAR_KEYWORD:
                options.extend(SOLVING)
        return tuple(options)


_RECORDS = (
    Formulation(
        name="realizability",
        takes=LinearInstance,
        build=linear.realizability,
        read=cones.read_weight,
        question="Does any weight induce the policy? Yes if negative.",
    ),
    Formulation(
        name="extreme-ray",
        takes=LinearInstance,
        build=linear.extreme_ray,
        read=cones.read_weight,
        question="Is one direction an extreme ray? Yes if negative.",
    ),
    Formulation(
        name="extreme-ray-unbounded",
        takes=LinearInstance,
        build=linear.extreme_ray_unbounded,
        read=cones.read_weight,
        question="The same test as first published. Yes if unbounded.",
    ),
    Formulation(
        name="set-cover",
        takes=LinearInstance,
        build=linear.set_cover,
        read=cover.read_shown,
        answer=lessons.lesson,
        question="The fewest states that show every extreme ray.",
    ),
    Formulation(
        name="cover-prices",
        takes=LinearInstance,
        build=linear.cover_prices,
        read=cover.read_prices,
        question="The dual of the cover's LP: minus a lower bound on the lesson.",
    ),
    Formulation(
        name="hitting-set",
        takes=LinearInstance,
        build=linear.hitting_set,
        read=cover.read_shown,
        answer=lessons.lesson,
        question="A relaxation: the cheapest lesson for some targets.",
    ),
    Formulation(
        name="budget-cover",
        takes=LinearInstance,
        build=linear.budget_cover,
        read=cover.read_shown,
        answer=lessons.lesson,
        question="A relaxation: the fewest states that a budget leaves open.",
    ),
    Formulation(
        name="least-violation",
        takes=LinearInstance,
        build=linear.least_violation,
        read=policies.read_slacks,
        question="How far the policy is from realizable.",
    ),
    Formulation(
        name="realizable-choice",
        takes=LinearInstance,
        build=linear.realizable_choice,
        read=policies.read_options,
        question="Can ties be broken realizably? Yes if negative.",
    ),
    Formulation(
        name="optimal-values",
        takes=LinearInstance,
        build=linear.optimal_values,
        read=policies.read_values,
        question="The optimal return of the instance's MDP.",
    ),
    Formulation(
        name="nearest-neighbor",
        takes=Pool,
        build=learners.nearest_neighbor,
        read=cover.read_shown,
        answer=named.lesson,
        question="The fewest rows that teach the nearest-neighbor learner.",
    ),
    Formulation(
        name="margin-cover",
        takes=LinearInstance,
        build=learners.margin_cover,
        read=cover.read_shown,
        answer=named.lesson,
        question="A relaxation: the fewest states that teach the max-margin learner.",
    ),
    Formulation(
        name="teaching-set",
        takes=ConceptClass,
        build=classes.teaching_set,
        read=classes.read_teaching_sets,
        answer=dimensions.teacher,
        question="td, or one concept's teaching set.",
    ),
    Formulation(
        name="preference-order",
        takes=ConceptClass,
        build=classes.preference_order,
        read=concepts.read_witnesses,
        answer=dimensions.teacher,
        question="rtd and pbtd.",
    ),
    Formulation(
        name="non-clashing",
        takes=ConceptClass,
        build=classes.non_clashing,
        read=concepts.read_witnesses,
        answer=dimensions.teacher,
        question="nctd.",
    ),
    Formulation(
        name="saturating-matching",
        takes=ConceptClass,
        build=classes.saturating_matching,
        read=matching.read_matched_edges,
        answer=dimensions.teacher,
        question="lbtd.",
    ),
    Formulation(
        name="shattered-set",
        takes=ConceptClass,
        build=classes.shattered_set,
        read=concepts.read_shattered_set,
        answer=dimensions.shattered_set,
        question="vcd. It maximizes.",
    ),
    Formulation(
        name="hard-labelling",
        takes=ConceptClass,
        build=classes.hard_labelling,
        read=labellings.read_labelling,
        answer=dimensions.hard_labelling,
        question="xtd. It maximizes.",
    ),
    Formulation(
        name="teaching-size",
        takes=nx.Graph,
        build=classes.teaching_size_model,
        read=matching.read_matched_edges,
        answer=dimensions.graph_matching,
        question="The matching whose largest witness is smallest.",
    ),
    Formulation(
        name="extremal-class",
        takes=ConceptClass,
        build=extremal_class,
        read=read_kept,
        question="The smallest or largest class within limits on its measures.",
    ),
    Formulation(
        name="sampling-matching",
        takes=ConceptClass,
        build=probabilistic.sampling_matching,
        read=matching.read_matched_edges,
        answer=dimensions.teacher,
        question="wsctd.",
    ),
    Formulation(
        name="likelihood-witness",
        takes=WSCLearner,
        build=probabilistic.likelihood_witness,
        read=likelihood.read_draws,
        question="A relaxation: a lower bound on one concept's smallest witness.",
    ),
)
FORMULATIONS = {record.name: record for record in _RECORDS}


def build_model(instance: object, formulation: str, **options: object) -> Model:
    """Build one of the problems as a Pyomo `ConcreteModel`, to change, solve or export.

    Parameters
    ----------
    formulation
        A name from `teachopt list formulations`.
    **options
        The formulation's own keywords, which its page under models/ lists.

    Examples
    --------
    >>> from teachopt import families
    >>> model = build_model(families.polygon_tower(4), "set-cover")
    >>> len(model.show), len(model.cover)
    (3, 6)
    """
    record = FORMULATIONS[one_of(formulation, FORMULATIONS, "formulation")]
    if isinstance(instance, Pool) and record.takes is LinearInstance:
        instance = as_linear_instance(instance)
    if isinstance(instance, ConceptClass) and record.takes is nx.Graph:
        instance = consistency_graph(instance, len(instance.domain))
    if not isinstance(instance, record.takes):
        expected, given = record.takes.__name__, type(instance).__name__
        raise InputError(f"{formulation} takes a {expected}, got {given}")
    for option in options:
        one_of(option, record.options, f"option of {formulation}")
    return with_origin(record.build(instance, **options), record.name)
