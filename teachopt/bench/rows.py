"""One run of one solver on one problem."""

from dataclasses import dataclass, fields
from typing import NamedTuple

PROVED = ("optimal", "infeasible", "unbounded")
"""The statuses that claim to settle a problem."""
ANSWERS = (*PROVED, "feasible", "unknown")
FAILURES = ("unsupported", "error", "killed")


class Key(NamedTuple):
    """Two runs with the same key are the same run."""

    problem: str
    model: str
    solver: str
    time_limit: float
    seed: int
    repeat: int


@dataclass(frozen=True, kw_only=True)
class Row:
    """The columns of the results, in order. docs/formats.md says what each holds."""

    problem: str
    solver: str
    status: str
    objective: float | None = None
    bound: float | None = None
    correct: bool | None = None
    load_seconds: float | None = None
    solve_seconds: float | None = None
    nodes: int | None = None
    peak_mb: float | None = None
    repeat: int
    time_limit: float
    seed: int
    note: str = ""
    model: str
    versions: str = ""
    machine: str = ""

    @property
    def key(self) -> Key:
        return Key(self.problem, self.model, self.solver, self.time_limit, self.seed, self.repeat)

    @property
    def is_wrong(self) -> bool:
        return self.correct is False

    @property
    def is_solved(self) -> bool:
        is_in_time = self.solve_seconds is not None and self.solve_seconds <= self.time_limit
        return self.status in PROVED and bool(self.correct) and is_in_time


COLUMNS = tuple(field.name for field in fields(Row))
