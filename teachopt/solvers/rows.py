"""Row generation: solving a relaxation, and adding the rows that its optimum violates."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

from numpy.typing import ArrayLike

from teachopt.core.matrices import Floats, Matrix
from teachopt.solvers.outcome import Ending, Outcome
from teachopt.solvers.run import Run

if TYPE_CHECKING:
    from teachopt.models.point import Point


class Rows(NamedTuple):
    """The sum of `coefficients[name] @ variable` is at least `least`."""

    coefficients: Mapping[str, Matrix]
    least: float | Floats


class Relaxation(Protocol):
    """A model that can be solved, and given more rows. A `LoadedModel` is one."""

    run: Run

    def solve(self, start: Mapping[str, ArrayLike] | None = None) -> Outcome["Point"]: ...

    def add_rows(self, coefficients: Mapping[str, Matrix], bound: float | Floats) -> None: ...


def generate_rows(
    model: Relaxation,
    separate: Callable[["Point"], Rows | None],
    start: Callable[[], Mapping[str, ArrayLike] | None] = lambda: None,
) -> Iterator[Outcome["Point"]]:
    """The outcome of each solve. Every one bounds the whole problem, since it has only true rows.

    After each, `separate` gives rows that the point violates. The loop ends when there are none, or
    when there is no point, or when the caller leaves it. `start` gives each solve its first point.
    """
    while True:
        outcome = model.solve(start())
        if outcome.point is None and outcome.ending is not Ending.INFEASIBLE:
            model.run.give_up()
        yield outcome
        if outcome.ending is Ending.INFEASIBLE:
            return
        model.run.check()
        assert outcome.point is not None  # or the run would have stopped
        rows = separate(outcome.point)
        if rows is None:
            return
        model.add_rows(rows.coefficients, rows.least)
