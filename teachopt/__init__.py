"""Machine teaching: the fewest examples that make a learner learn.

>>> import teachopt as to
>>> to.teach(to.families.diamonds(4)).size
2
"""

import importlib
from typing import TYPE_CHECKING, Any

from teachopt.core.errors import (
    InputError,
    LimitError,
    NotRealizableError,
    SolverError,
    TeachoptError,
    TimeLimitError,
)

if TYPE_CHECKING:
    from teachopt import adapters, families, plots
    from teachopt.catalogue.collusion import collusion_free
    from teachopt.catalogue.dimension import dimension, profile
    from teachopt.catalogue.formulations import build_model
    from teachopt.catalogue.induced_learner import InducedLearner
    from teachopt.catalogue.teach import teach
    from teachopt.catalogue.verify import verify
    from teachopt.concepts.matching.consistency import consistency_graph
    from teachopt.cones.rays import extreme_rays
    from teachopt.core.status import Status
    from teachopt.formats.by_suffix import read, write
    from teachopt.linear.assess.explain import explain
    from teachopt.linear.assess.risk import train, worst_case
    from teachopt.linear.from_rays import teach_from_rays
    from teachopt.linear.repair.conflicts import realizable_part
    from teachopt.linear.rollouts import rollouts
    from teachopt.probabilistic.best.solve import learner_for
    from teachopt.probabilistic.distributions.joint import JointDistribution
    from teachopt.probabilistic.distributions.properties import monotone
    from teachopt.probabilistic.distributions.wsc import WSCLearner
    from teachopt.probabilistic.given.teach_learner import teach_learner
    from teachopt.problems.chunked_instance import ChunkedInstance
    from teachopt.problems.concept_class import ConceptClass
    from teachopt.problems.linear_instance import LinearInstance
    from teachopt.results.dimension import Dimension
    from teachopt.results.lesson import Lesson
    from teachopt.solvers.any_model import solve_model
    from teachopt.solvers.export import write_model
    from teachopt.solvers.solver import Solver, available_solvers

__version__ = "0.1.0"

__all__ = [
    "ChunkedInstance",
    "ConceptClass",
    "Dimension",
    "InducedLearner",
    "InputError",
    "JointDistribution",
    "Lesson",
    "LimitError",
    "LinearInstance",
    "NotRealizableError",
    "Solver",
    "SolverError",
    "Status",
    "TeachoptError",
    "TimeLimitError",
    "WSCLearner",
    "adapters",
    "available_solvers",
    "build_model",
    "collusion_free",
    "consistency_graph",
    "dimension",
    "explain",
    "extreme_rays",
    "families",
    "learner_for",
    "monotone",
    "plots",
    "profile",
    "read",
    "realizable_part",
    "rollouts",
    "solve_model",
    "teach",
    "teach_from_rays",
    "teach_learner",
    "train",
    "verify",
    "worst_case",
    "write",
    "write_model",
]

# Loaded on first use: SciPy and Pyomo take seconds to import.
_SUBPACKAGES = {"adapters", "families", "plots"}
_NAMES_IN = {
    "concepts.matching.consistency": ["consistency_graph"],
    "catalogue.induced_learner": ["InducedLearner"],
    "problems.chunked_instance": ["ChunkedInstance"],
    "problems.concept_class": ["ConceptClass"],
    "results.dimension": ["Dimension"],
    "results.lesson": ["Lesson"],
    "problems.linear_instance": ["LinearInstance"],
    "core.status": ["Status"],
    "catalogue.formulations": ["build_model"],
    "catalogue.collusion": ["collusion_free"],
    "catalogue.dimension": ["dimension", "profile"],
    "catalogue.verify": ["verify"],
    "formats.by_suffix": ["read", "write"],
    "linear.repair.conflicts": ["realizable_part"],
    "linear.assess.explain": ["explain"],
    "linear.from_rays": ["teach_from_rays"],
    "cones.rays": ["extreme_rays"],
    "linear.assess.risk": ["train", "worst_case"],
    "linear.rollouts": ["rollouts"],
    "catalogue.teach": ["teach"],
    "probabilistic.best.solve": ["learner_for"],
    "probabilistic.distributions.joint": ["JointDistribution"],
    "probabilistic.distributions.properties": ["monotone"],
    "probabilistic.given.teach_learner": ["teach_learner"],
    "probabilistic.distributions.wsc": ["WSCLearner"],
    "solvers.any_model": ["solve_model"],
    "solvers.export": ["write_model"],
    "solvers.solver": ["Solver", "available_solvers"],
}
_HOMES = {name: home for home, names in _NAMES_IN.items() for name in names}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _SUBPACKAGES:
            return importlib.import_module(f"teachopt.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'teachopt' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"teachopt.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
