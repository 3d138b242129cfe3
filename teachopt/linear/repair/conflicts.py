"""Setting aside as few states as possible, so that the rest are realizable."""

import math

import numpy as np

from teachopt.cones.differences import differences
from teachopt.cones.directions import merge_directions
from teachopt.cones.proofs import Inside
from teachopt.cones.realizability import interior_or_conflict
from teachopt.core.errors import NotRealizableError
from teachopt.core.frozen import frozen_mapping
from teachopt.core.matrices import Floats, Indices, Mask, distinct_rows
from teachopt.core.status import Status
from teachopt.covering.problem import CoverProblem, incidence_matrix, incidence_of_lists
from teachopt.covering.solve import cheapest_cover
from teachopt.linear.repair.fitting import fitted_states, promising_weights
from teachopt.problems.linear_instance import LinearInstance, of_states, require_linear
from teachopt.results.realizable_part import RealizablePart
from teachopt.solvers.run import Run
from teachopt.solvers.solver import Solver

# With no time limit, the search for a proof ends here, since it can take exponential time.
_MOST_CONFLICTS, _MOST_FOR_A_PROOF = 400, 12


def realizable_part(
    instance: LinearInstance,
    *,
    tolerance: float | None = None,
    solver: str | Solver = "highs",
    presolve: bool = True,
    time_limit: float | None = None,
    seed: int = 0,
    progress: bool = False,
) -> RealizablePart:
    """Set aside as few states as can be found, so that some weight fits all the others.

    An LP proposes a weight. Then a set cover of the conflicts found so far bounds the number
    from below, until the two meet. With no `time_limit`, that stops after a fixed effort.

    Examples
    --------
    >>> odd_one = LinearInstance([[[1], [0]]] * 3, [0, 1, 0], states="abc")
    >>> print(realizable_part(odd_one))
    States set aside: 1 (proved fewest): 'b'
    """
    run = Run(solver, presolve, time_limit, seed, progress)
    require_linear(instance, "realizable_part")
    dropped, bound = states_to_drop(instance, tolerance, run)
    kept = np.setdiff1d(np.arange(len(instance.states)), dropped)
    if len(kept) == 0 and run.stopped:
        raise run.unfinished("any realizable part was found")
    if len(kept) == 0:
        raise NotRealizableError("no state is realizable, even on its own", dropped[:1])
    return RealizablePart(
        instance=of_states(instance, kept) if len(dropped) else instance,
        kept=tuple(kept.tolist()),
        dropped=tuple(dropped.tolist()),
        labels=tuple(instance.states[state] for state in dropped.tolist()),
        lower_bound=bound,
        status=Status.OPTIMAL if bound == len(dropped) else Status.FEASIBLE,
        stats=frozen_mapping(run.stats()),
    )


def states_to_drop(
    instance: LinearInstance, tolerance: float | None, run: Run
) -> tuple[Indices, int]:
    """The fewest found, and a lower bound on their number."""
    search = _Search(instance, tolerance, run)
    with run.stoppable(), run.stage("conflicts"):
        search.improve()
    dropped = np.flatnonzero(search.dropped[search.kind] | search.hopeless)
    return dropped, int(search.hopeless.sum() + search.bound)


class _Search:
    """States with the same directions are one kind, and stay or go together."""

    def __init__(self, instance: LinearInstance, tolerance: float | None, run: Run) -> None:
        found, count = differences(instance, tolerance), len(instance.states)
        self.hopeless = np.bincount(found.state[found.cone.row_scale == 0], minlength=count) > 0
        rows = np.flatnonzero(~self.hopeless[found.state])
        leaders, direction = merge_directions(found.cone.rows(rows))
        shows = incidence_matrix(found.state[rows], direction, (count, len(leaders)))
        firsts, self.kind = distinct_rows(shows)
        self._owner, directions = shows[firsts].nonzero()
        self._cone, self._run = found.cone.rows(rows[leaders][directions]), run
        self._sizes = np.bincount(self.kind).astype(float)
        self._conflicts: list[Indices] = []
        self.dropped, self.bound = np.isin(np.arange(len(firsts)), self._owner), 0.0

    def improve(self) -> None:
        nothing = np.zeros(len(self._sizes), bool)
        if self._conflict_without(nothing) is None:
            return
        self.bound = float(self._sizes[self._conflicts[0]].min())
        if self._run.presolve:
            for weight in promising_weights(self._cone, self._owner, self._sizes, self._run):
                self._offer(weight)
        patient = math.isfinite(self._run.remaining) or not self._run.presolve
        going = nothing
        while self.bound < self._sizes @ self.dropped:
            # Conflicts that share no state raise the bound fastest.
            while (conflict := self._conflict_without(going)) is not None:
                going = going | np.isin(np.arange(len(going)), conflict)
                if not patient and len(self._conflicts) >= _MOST_CONFLICTS:
                    break
            going = self._cheapest_to_hit()
            is_far = (
                len(self._conflicts) >= _MOST_CONFLICTS or self.dropped.sum() > _MOST_FOR_A_PROOF
            )
            if is_far and not patient:
                return

    def _conflict_without(self, going: Mask) -> Indices | None:
        """Kinds that cannot all stay. If there are none, what fits is recorded."""
        rows = np.flatnonzero(~going[self._owner])
        answer = interior_or_conflict(self._cone.rows(rows), self._run) if len(rows) else None
        if isinstance(answer, Inside):
            self._conflicts.append(np.unique(self._owner[rows[answer.support]]))
            return self._conflicts[-1]
        self._record(going)
        if answer is not None:
            self._offer(answer)
        return None

    def _offer(self, weight: Floats) -> None:
        self._record(~fitted_states(self._cone, self._owner, len(self._sizes), weight))

    def _record(self, going: Mask) -> None:
        if self._sizes @ going < self._sizes @ self.dropped:
            self.dropped = going

    def _cheapest_to_hit(self) -> Mask:
        problem = CoverProblem(incidence_of_lists(self._conflicts, len(self._sizes)), self._sizes)
        cover = cheapest_cover(problem, self._run)
        self.bound = max(self.bound, cover.lower_bound)
        return np.isin(np.arange(len(self._sizes)), cover.columns)
