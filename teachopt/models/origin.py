"""What a model was built from, and whether it has been changed since.

Pyomo's expressions are immutable: editing a constraint or an objective gives it a new one. So it is
enough to remember which objects the model had, which costs nothing for each nonzero. `clone` copies
that memory along with the objects.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyomo.environ as pyo
from pyomo.core.base.var import VarData

from teachopt.core.matrices import Floats
from teachopt.models.parts import Model
from teachopt.models.point import variables_by_name

_SOURCE = "teachopt_source"
_ORIGIN = "teachopt_origin"
_NAME = "teachopt_instance"
# A binary variable that the user made continuous counts as 0 or 1 when it is this near.
_NEARLY_WHOLE = 1e-5

_Range = tuple[float | None, float | None, bool, bool]


@dataclass(frozen=True)
class _Shared:
    """Clones of a model share this value, which is never modified and may be large."""

    value: object

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self


class Origin:
    """A model as `build_model` returned it."""

    def __init__(self, model: Model, formulation: str) -> None:
        self.formulation = formulation
        self._variables = _variables(model)
        self._rows = _expressions(model, pyo.Constraint)
        self._objectives = _expressions(model, pyo.Objective)
        self._senses = _senses(model)
        self._ranges = _ranges(model)
        self._binary = [v for v in model.component_data_objects(pyo.Var) if v.is_binary()]
        self._cost_params = list(model.component_data_objects(pyo.Param))
        self._costs = [cost.value for cost in self._cost_params]

    def has_own_rows(self, model: Model) -> bool:
        """Whether the same points are feasible. The values in the variables are no change."""
        return (
            self._has_own_variables(model)
            and _are_same(self._rows, _expressions(model, pyo.Constraint))
            and self._ranges == _ranges(model)
        )

    def has_own_objective(self, model: Model) -> bool:
        """Other values of `cost` leave it the same."""
        is_same = _are_same(self._objectives, _expressions(model, pyo.Objective))
        return is_same and self._senses == _senses(model)

    def changed_costs(self) -> Floats | None:
        """The values of `cost`, unless they are those that the model was built with."""
        costs = [cost.value for cost in self._cost_params]
        return None if costs == self._costs else np.array(costs, float)

    def holds_a_choice(self, model: Model) -> bool:
        """Whether the variables are still there, and each that was binary is now 0 or 1."""
        return self._has_own_variables(model) and all(map(_is_zero_or_one, self._binary))

    def _has_own_variables(self, model: Model) -> bool:
        now = _variables(model)
        return all(_are_same(own, now.get(name, [])) for name, own in self._variables.items())


def with_source(model: Model, source: object) -> Model:
    """Leave on the model what it takes to read its point as a result."""
    setattr(model, _SOURCE, _Shared(source))
    return model


def source_of(model: Model) -> object:
    """None for a model whose point is no result."""
    shared = getattr(model, _SOURCE, None)
    return shared.value if isinstance(shared, _Shared) else None


def with_origin(model: Model, formulation: str, name: str) -> Model:
    """Remember the finished model, if it has a source to be read by. `name` is its instance's."""
    setattr(model, _NAME, name)
    if source_of(model) is not None:
        setattr(model, _ORIGIN, Origin(model, formulation))
    return model


def instance_name(model: Model) -> str | None:
    """None unless the model is from `build_model`."""
    return getattr(model, _NAME, None)


def origin_of(model: Model) -> Origin | None:
    return getattr(model, _ORIGIN, None)


def _variables(model: Model) -> dict[str, list[VarData]]:
    return {name: list(part.values()) for name, part in variables_by_name(model).items()}


def _expressions(model: Model, kind: type) -> list[object]:
    return [item.expr for item in model.component_data_objects(kind, active=True)]


def _senses(model: Model) -> list[int]:
    return [int(goal.sense) for goal in model.component_data_objects(pyo.Objective, active=True)]


def _ranges(model: Model) -> list[_Range]:
    return [(*v.bounds, v.is_integer(), v.fixed) for v in model.component_data_objects(pyo.Var)]


def _are_same(one: Sequence[object], other: Sequence[object]) -> bool:
    return len(one) == len(other) and all(map(operator.is_, one, other))


def _is_zero_or_one(variable: VarData) -> bool:
    value = variable.value
    return value is not None and min(abs(value), abs(value - 1)) <= _NEARLY_WHOLE
