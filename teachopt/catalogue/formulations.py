"""The catalogue of formulations."""

import importlib
import inspect
from dataclasses import dataclass
from typing import Any

from teachopt.core.arguments import one_of
from teachopt.core.errors import InputError


@dataclass(frozen=True)
class Formulation:
    """Its builder is the function of the same name in `teachopt.<package>.formulations`."""

    package: str
    takes: str
    question: str


FORMULATIONS = {
    "realizability": Formulation(
        "linear", "LinearInstance", "Does any weight induce the policy? Yes if negative."
    ),
    "extreme-ray": Formulation(
        "linear", "LinearInstance", "Is one direction an extreme ray? Yes if negative."
    ),
    "extreme-ray-unbounded": Formulation(
        "linear", "LinearInstance", "The same test as first published. Yes if unbounded."
    ),
    "set-cover": Formulation(
        "linear", "LinearInstance", "The fewest states that show every extreme ray."
    ),
    "hitting-set": Formulation(
        "linear", "LinearInstance", "A relaxation: the cheapest lesson for some targets."
    ),
    "budget-cover": Formulation(
        "linear", "LinearInstance", "A relaxation: the fewest states that a budget leaves open."
    ),
    "least-violation": Formulation(
        "linear", "LinearInstance", "How far the policy is from realizable."
    ),
    "realizable-choice": Formulation(
        "linear", "LinearInstance", "Can ties be broken realizably? Yes if negative."
    ),
    "optimal-values": Formulation(
        "linear", "LinearInstance", "The optimal return of the instance's MDP."
    ),
    "teaching-set": Formulation("concepts", "ConceptClass", "td, or one concept's teaching set."),
    "preference-order": Formulation("concepts", "ConceptClass", "rtd and pbtd."),
    "non-clashing": Formulation("concepts", "ConceptClass", "nctd."),
    "saturating-matching": Formulation("concepts", "ConceptClass", "lbtd."),
    "shattered-set": Formulation("concepts", "ConceptClass", "vcd. It maximizes."),
    "sampling-matching": Formulation("probabilistic", "ConceptClass", "wsctd."),
    "likelihood-witness": Formulation(
        "probabilistic",
        "WSCLearner",
        "A relaxation: a lower bound on one concept's smallest witness.",
    ),
}


def build_model(instance: Any, formulation: str, **options: Any) -> Any:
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
    entry = FORMULATIONS[one_of(formulation, FORMULATIONS, "formulation")]
    if entry.takes not in (kind.__name__ for kind in type(instance).__mro__):
        raise InputError(f"{formulation} takes a {entry.takes}, got {type(instance).__name__}")
    builders = importlib.import_module(f"teachopt.{entry.package}.formulations")
    builder = getattr(builders, formulation.replace("-", "_"))
    accepted = list(inspect.signature(builder).parameters)[1:]
    if accepted[-1:] == ["solving"]:
        accepted[-1:] = "solver", "presolve", "time_limit", "seed", "progress"
    for option in options:
        one_of(option, accepted, f"option of {formulation}")
    return builder(instance, **options)
