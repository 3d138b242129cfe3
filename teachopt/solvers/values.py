"""A model's values that another solver found: in its variables, or in that solver's own file."""

import math
import re
from typing import NamedTuple

import pyomo.environ as pyo
from pyomo.util.vars_from_expressions import get_vars_from_components

from teachopt.core.contents import decode, naming, read_bytes
from teachopt.core.errors import InputError
from teachopt.core.files import PathLike, as_path
from teachopt.models.parts import Model
from teachopt.solvers.compiled import constraints_of, variables_of
from teachopt.solvers.export import FileNames
from teachopt.solvers.outcome import SOLVER_ERROR
from teachopt.solvers.pyomo import nearest_to_zero

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# CBC prints eight digits.
_PRINTING_ERROR = 1e-6
# Pyomo's writers add a column that holds the objective's constant, and mark a row with its sense.
_NOT_A_VARIABLE = re.compile(r"ONE_VAR_CONSTANT|[cr]_[elu]_\w+_")


class _Dialect(NamedTuple):
    """Patterns for one solver's files: their mark, the part with the point, and a line of that."""

    mark: str
    point: str
    line: str


_DIALECTS = (
    # HiGHS
    _Dialect(
        r"Model status\n",
        r"\nFeasible\n.*?# Columns [^\n]*\n(.*?)(?:\n#|\Z)",
        r"(\S+) ({})(?: \d+)?",
    ),
    # CBC
    _Dialect(
        r".* - objective value",
        r"\A(?:Optimal|Stopped)(?![^\n]*no integer)[^\n]*(.*)",
        r"(?:\*\*)? *\d+ +(\S+) +({}).*",
    ),
    # SCIP
    _Dialect(
        r"(solution status|objective value):",
        r"objective value:[^\n]*(.*)",
        r"(\S+)\s+({})\s+\(obj:.*",
    ),
    # Gurobi
    _Dialect(r"# (Solution for model|Objective value)", r"\A(?:#[^\n]*\n)+(.*)", r"(\S+) +({})"),
)
_LISTS_EVERY_VALUE = re.compile(r"# |Model status.*# Columns \d", re.DOTALL)


def load_solution(model: Model, path: PathLike) -> None:
    """Give the variables the values in a solution file. If it is refused, they keep their own."""
    variables = [one for one in variables_of(model) if not one.fixed]
    before = [variable.value for variable in variables]
    with naming(path):
        text = decode(read_bytes(as_path(path))).strip()
        values, names = _values_in(text), FileNames(model)
        by_name = {names.of(variable): variable for variable in variables}
        try:
            for name in values:
                if name not in by_name:
                    raise InputError(f"the model has no free variable {name!r:.60}")
            if _LISTS_EVERY_VALUE.match(text):
                for variable in get_vars_from_components(model, pyo.Constraint, active=True):
                    if not variable.fixed and names.of(variable) not in values:
                        raise InputError(f"it has no value for {variable.name}")
            for name, variable in by_name.items():
                # Some solvers list only the values that are not zero.
                variable.set_value(
                    values.get(name, nearest_to_zero(variable)), skip_validation=True
                )
            require_solved(model)
            _require_objective(model, text)
        except InputError as error:
            for variable, value in zip(variables, before, strict=True):
                variable.set_value(value, skip_validation=True)
            raise InputError(
                f"it is not a solution of this model: {error}. Solve the file that write_model, or "
                "teachopt export, writes for the same instance, formulation and options"
            ) from None


def _values_in(text: str) -> dict[str, float]:
    dialect = next((one for one in _DIALECTS if re.match(one.mark, text)), None)
    if dialect is None:
        raise InputError(
            "this is not a solution file as HiGHS, CBC, SCIP or Gurobi writes it by default"
        )
    if (point := re.search(dialect.point, text, re.DOTALL)) is None:
        raise InputError("the solver found no solution, so the file has no answer to read")
    values = {}
    for line in filter(None, map(str.strip, point[1].splitlines())):
        if (found := re.fullmatch(dialect.line.format(_NUMBER), line)) is None:
            raise InputError(f"expected a variable and its value; got {line!r:.60}")
        if not _NOT_A_VARIABLE.fullmatch(found[1]):
            values[found[1]] = float(found[2])
    return values


def _require_objective(model: Model, text: str) -> None:
    """An MPS file has a maximized objective negated, so only the sizes are compared."""
    stated = re.search(rf"(?i)objective(?: value)? *[:=]? *({_NUMBER})", text)
    goal = next(model.component_data_objects(pyo.Objective, active=True), None)
    if stated and goal is not None:
        value, claimed = pyo.value(goal), float(stated[1])
        if not math.isclose(abs(value), abs(claimed), rel_tol=SOLVER_ERROR, abs_tol=SOLVER_ERROR):
            raise InputError(f"its objective is {claimed:.9g}, and its point has {value:.9g}")


def require_solved(model: Model) -> None:
    """The model's values must keep its constraints. Those that no solver saw get a value here."""
    variables = variables_of(model)
    free = [variable for variable in variables if not variable.fixed]
    if free and all(variable.value is None for variable in free):
        raise InputError("the model has no values; solve it first, or name a solution file")
    unseen = [variable for variable in variables if variable.value is None]
    for variable in unseen:
        variable.set_value(nearest_to_zero(variable), skip_validation=True)
    for variable in free:
        if not _is_within(variable.lb, variable.value, variable.ub):
            raise InputError(f"{variable.name} is {variable.value:.9g}, outside its bounds")
    for row in constraints_of(model):
        if not _is_within(row.lb, pyo.value(row.body, exception=False), row.ub):
            raise InputError(f"the values break the constraint {row.name}")


def _is_within(lower: float | None, value: float | None, upper: float | None) -> bool:
    if value is None:
        return False
    slack = SOLVER_ERROR + _PRINTING_ERROR * abs(value)
    return (lower is None or value >= lower - slack) and (upper is None or value <= upper + slack)
