"""The smallest or largest class whose measures are within limits."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy import sparse

from teachopt.classes.concept_class import ConceptClass, named_by_elements
from teachopt.classes.dimension import Number
from teachopt.classes.measuring import measured
from teachopt.core.arguments import one_of, whole_number
from teachopt.core.cube import Symmetry, as_matrix, random_symmetry, symmetries
from teachopt.core.errors import InputError
from teachopt.core.limits import MAX_SEARCH_POINTS, require_within
from teachopt.core.matrices import Floats, Indices, Mask, distinct_rows
from teachopt.models.class_search import ClassSearch
from teachopt.models.extremal import (
    AT_LEAST,
    AT_MOST,
    Kept,
    assume_none_on_fewer_points,
    break_symmetry,
    column_images,
    extremal_class,
    hardness,
    limit_witnesses_avoiding_a_point,
    read_kept,
)
from teachopt.models.parts import Model
from teachopt.models.point import Layout, Point
from teachopt.registry import MEASURES
from teachopt.solvers.compiled import Compiled, compile_model, feasible_point, folded, orbits
from teachopt.solvers.outcome import PYOMO_LOCK, Ending, trusted
from teachopt.solvers.rows import Rows, generate_rows
from teachopt.solvers.run import Run
from teachopt.solvers.session import LoadedModel, solve_arrays

# --------------------------------------------------------------------------------------------------
# Which limits a search takes, and what the model holds in their place.

# On every class, each measure of a chain is at most the next.
_CHAINS = (
    ("lbtd", "nctd", "rtd", "btd", "td", "xtd"),
    ("lbtd++", "lbtd+", "nctd+", "rtd+", "td+"),
    ("td-min", "rtd", "pbtd", "rtd"),
    ("rtd", "rtd+", "pbtd+", "rtd+"),
    ("lbtd", "lbtd+"),
    ("nctd", "nctd+"),
    ("td", "td+"),
)
_ORDER = nx.DiGraph([pair for chain in _CHAINS for pair in pairwise(chain)])
_ORDER.add_node("vcd")
_HEREDITARY = frozenset(_ORDER) - {"td-min"}
"""The measures that never grow when a concept is removed. One class then rules out many others."""


def checked_search(points: object, at_most: object, at_least: object, size: object) -> ClassSearch:
    count = whole_number(points, "points", least=1)
    require_within(count, MAX_SEARCH_POINTS, "points in a search")
    return ClassSearch(
        count,
        _checked_limits(at_most, "at_most", AT_MOST),
        _checked_limits(at_least, "at_least", AT_LEAST),
        largest=one_of(size, ["smallest", "largest"], "size") == "largest",
    )


def _checked_limits(limits: object, keyword: str, in_model: Collection[str]) -> dict[str, int]:
    if limits is None:
        return {}
    if not isinstance(limits, Mapping):
        raise InputError(f'{keyword} must be a mapping such as {{"vcd": 2}}; got {limits!r:.60}')
    taken = [name for name in MEASURES if name in _HEREDITARY or name in in_model]
    for measure in limits:
        if one_of(measure, MEASURES, "measure") not in taken:
            raise InputError(
                f"a search cannot take {measure} in {keyword}; it takes {', '.join(taken)}. "
                "For another measure, use census, which lists every class on a few points"
            )
    return {m: whole_number(limit, f"the limit on {m}") for m, limit in limits.items()}


def tested_part(search: ClassSearch) -> ClassSearch:
    """The limits that have no rows in the model."""
    return replace(
        search,
        at_most={m: limit for m, limit in search.at_most.items() if m not in AT_MOST},
        at_least={m: limit for m, limit in search.at_least.items() if m not in AT_LEAST},
    )


def modelled_part(search: ClassSearch) -> ClassSearch:
    """The limits that have rows, with those that follow from the others, and none that is idle."""
    at_most = _implied(search.at_most, _ORDER.reverse(), AT_MOST, strictest_first=1)
    at_least = _implied(search.at_least, _ORDER, AT_LEAST, strictest_first=-1)
    if not search.largest and set(search.at_least) in ({"rtd"}, {"nctd"}):
        # Without a concept that has a small teaching set, the class would be smaller, and still
        # within every limit: such a concept can be set aside first, and it clashes with nobody.
        at_least = {"td-min": at_least["rtd"]}
    return replace(
        search,
        at_most={m: limit for m, limit in at_most.items() if limit < search.points},
        # No class reaches n + 1, so any larger limit says the same.
        at_least={m: min(limit, search.points + 1) for m, limit in at_least.items() if limit > 0},
    )


def _implied(
    limits: Mapping[str, int],
    order: "nx.DiGraph[str]",
    in_model: Collection[str],
    strictest_first: int,
) -> dict[str, int]:
    """Each limit, on the nearest measure that the model has and that it also binds."""
    implied: dict[str, int] = {}
    for measure in sorted(limits, key=lambda name: strictest_first * limits[name]):
        nearest = next((m for m in nx.bfs_tree(order, measure) if m in in_model), None)
        if nearest is not None:
            implied.setdefault(nearest, limits[measure])
    return implied


def contradiction(search: ClassSearch) -> str | None:
    """Why the order of the measures rules out every class, if it does."""
    for low, least in search.at_least.items():
        for high, most in search.at_most.items():
            if least > most and nx.has_path(_ORDER, low, high):
                if low == high:
                    return f"{low} cannot be at least {least} and at most {most}"
                return f"{low} <= {high} on every class"
    return None


# --------------------------------------------------------------------------------------------------
# How many concepts a class within the model's limits can have. docs/search.md has the proofs.


def fewest_concepts(search: ClassSearch) -> int:
    """A concept needs no more examples than it has rivals, and vcd and rtd are at most log₂|C|."""
    counts = (k + 1 if measure == "td" else 2**k for measure, k in search.at_least.items())
    return max(counts, default=1)


def most_concepts(search: ClassSearch) -> int:
    points = search.points
    counts = [2**points]
    for measure, limit in search.at_most.items():
        if measure != "nctd":
            counts.append(sum(math.comb(points, size) for size in range(limit + 1)))
        if measure != "vcd":
            counts.append(with_more_points(2**limit, limit, points, limit))
    return int(min(counts))


def with_more_points(most: int, fewer: int, points: int, size: int) -> int:
    """From the `most` concepts on `fewer` points: M(n, d) ≤ n·M(n − 1, d) / (n − d)."""
    for count in range(fewer + 1, points + 1):
        most = min(2**count, count * most // (count - size))
    return most


# --------------------------------------------------------------------------------------------------
# What a search knows so far.


@dataclass
class Standing:
    """The best class, and the sizes that a better one could have.

    Attributes
    ----------
    least, most
        The search is over once no size lies between them.
    evidence
        Why no class is beyond the one of those that bounds the optimum.
    """

    largest: bool
    least: int
    most: int
    evidence: str = "by counting"
    best: Kept | None = None

    @property
    def is_settled(self) -> bool:
        return self.least > self.most

    def record(self, found: Kept) -> None:
        size = len(found.concepts)
        if self.least <= size <= self.most:
            self.best = found
            self.least, self.most = (
                (size + 1, self.most) if self.largest else (self.least, size - 1)
            )

    def bound(self, size: int, evidence: str) -> None:
        """No class that beats the best one also beats this size."""
        if self.largest and size < self.most:
            self.most, self.evidence = size, evidence
        elif not self.largest and size > self.least:
            self.least, self.evidence = size, evidence

    def settle(self, evidence: str) -> None:
        self.bound(self.least - 1 if self.largest else self.most + 1, evidence)

    def bounds(self) -> tuple[float, float]:
        """On the optimum. With no class at all, the largest is 0 and the smallest infinite."""
        nothing = 0 if self.largest else math.inf
        found = nothing if self.best is None else len(self.best.concepts)
        if self.is_settled:
            return found, found
        return (found, self.most) if self.largest else (self.least, found)


# --------------------------------------------------------------------------------------------------
# Generate and test, for the limits that the model lacks.
#
# Their measures never grow when a concept is removed. So a class above an upper limit rules out all
# that contain it, and a class below a lower limit rules out all that it contains.

# Tuning values. A cut is repeated for so many of its images: all of them on up to 5 points, or for
# a SAT solver on up to 6. And a class grows only by the concepts that are soon seen to fit.
_MOST_IMAGES, _MOST_CLAUSES_A_CUT = 3840, 46080
_SECONDS_TO_GROW = 0.05


def as_class(concepts: Indices, points: int) -> ConceptClass:
    return named_by_elements(as_matrix(concepts, points), "")


class Tester:
    def __init__(self, search: ClassSearch, flips: bool, run: Run) -> None:
        self._search, self._run, self._flips = search, run, flips
        self._count = 2**search.points

    def cuts_against(self, concepts: Indices) -> Rows | None:
        """None if the class is within the limits."""
        kept = np.isin(np.arange(self._count), concepts)
        for measure, most in self._search.at_most.items():
            if self._value(kept, measure) > most:
                self._shrink(kept, measure, most)
                return Rows({"keep": -self._images(kept)}, 1 - int(kept.sum()))
        for measure, least in self._search.at_least.items():
            if self._value(kept, measure) < least:
                self._grow(kept, measure, least)
                return Rows({"keep": self._images(~kept)}, 1)
        return None

    def _value(self, kept: Mask, measure: str, seconds: float = math.inf) -> Number:
        """The measure, or an upper bound on it after so many seconds."""
        if not kept.any():
            return 0
        run, concepts = self._run, as_class(np.flatnonzero(kept), self._search.points)
        run.check()
        # By the default solver, since a measure may need linear programs, which not all take.
        own = Run(time_limit=min(seconds, run.remaining), seed=run.seed)
        result = measured(concepts, MEASURES[measure], own)
        if (result.value is None and math.isinf(seconds)) or own.stopped == "interrupt":
            run.stopped = own.stopped or "solver"
            run.check()
        return result.upper_bound

    def _shrink(self, kept: Mask, measure: str, most: int) -> None:
        """Remove every concept without which the class is still above the limit."""
        for concept in self._run.random.permutation(np.flatnonzero(kept)):
            kept[concept] = False
            kept[concept] = self._value(kept, measure) <= most

    def _grow(self, kept: Mask, measure: str, least: int) -> None:
        """Add every concept with which the class is still below the limit."""
        for concept in self._run.random.permutation(np.flatnonzero(~kept)):
            kept[concept] = True
            kept[concept] = self._value(kept, measure, _SECONDS_TO_GROW) < least

    def _images(self, chosen: Mask) -> Floats:
        images = np.vstack([chosen, chosen[self._moves]])
        return images[distinct_rows(np.packbits(images, axis=1))[0]].astype(float)

    @cached_property
    def _moves(self) -> Indices:
        """A row for each symmetry, with the image of each concept."""
        points, concepts = self._search.points, np.arange(self._count)
        most = _MOST_CLAUSES_A_CUT if self._run.solver.name == "cadical" else _MOST_IMAGES
        flips = concepts if self._flips else concepts[:1]
        count = most // len(flips)
        moves = symmetries(points, flips=False)
        if math.factorial(points) > count:
            moves = (random_symmetry(points, self._run.random, flips=False) for _ in range(count))
        moved = np.array([move.of_concepts(concepts) for move in moves])
        return np.asarray((moved[:, None] ^ flips[:, None]).reshape(-1, self._count))


# --------------------------------------------------------------------------------------------------
# The smallest or largest class: counting, folded models, fewer points, and then the model.

_BY_SOLVER = "by the solver's search"
# Of the time that is left, for each step before the whole model.
_SHARE = 0.5
# On fewer points the whole model takes less time than a few folds. A tuning value.
_LEAST_POINTS_TO_FOLD = 6


def search_classes(search: ClassSearch, run: Run) -> Standing:
    searcher = _Searcher(search, run)
    run.watch("size", searcher.standing.bounds)
    with run.stoppable():
        searcher.solve(with_fewer_points=run.presolve)
    return searcher.standing


def may_induce(search: ClassSearch) -> bool:
    """Whether it helps to know that no class on one point fewer is within its vcd and its rtd."""
    modelled = modelled_part(search)
    least = hardness(modelled)
    return search.may_flip and "vcd" in modelled.at_most and 0 < least < search.points


def _none_on_fewer_points(modelled: ClassSearch, run: Run) -> bool:
    """Each number of points that has no such class helps with the next."""
    limits = {"vcd": modelled.at_most["vcd"]}, {"td-min": hardness(modelled)}
    # On k points, only the power set has rtd k.
    if hardness(modelled) <= modelled.at_most["vcd"]:
        return False
    for points in range(hardness(modelled) + 1, modelled.points):
        fewer = ClassSearch(points, *limits, largest=False)
        if fewest_concepts(fewer) > most_concepts(fewer):
            continue
        model = extremal_class(fewer, 1, 2**points, run.check)
        loaded = LoadedModel(partial(assume_none_on_fewer_points, model, fewer), run)
        loaded.set_costs({})
        if loaded.solve().ending is not Ending.INFEASIBLE:
            return False
    return True


class _Searcher:
    def __init__(self, search: ClassSearch, run: Run) -> None:
        self._search, self._run = search, run
        self._modelled, self._tested = modelled_part(search), tested_part(search)
        self._tester = Tester(self._tested, search.may_flip, run)
        self._most_on_fewer_points: int | None = None
        self._has_none_on_fewer_points = False
        least, most = fewest_concepts(self._modelled), most_concepts(self._modelled)
        self.standing = Standing(search.largest, least, most)
        if (reason := contradiction(search)) is not None:
            self.standing.settle(f"since {reason}")

    def solve(self, *, with_fewer_points: bool) -> None:
        run, standing = self._run, self.standing
        if standing.is_settled:
            return
        with run.stage("build"):
            model = extremal_class(self._modelled, standing.least, standing.most, run.check)
        if with_fewer_points and may_induce(self._search):
            with run.stage("fewer points"), run.trial(_SHARE * run.remaining) as trial:
                self._has_none_on_fewer_points = _none_on_fewer_points(self._modelled, trial)
        may_fold = not self._tested.measures and self._search.points >= _LEAST_POINTS_TO_FOLD
        # With none on fewer points, a class is unlikely, and the whole model is soon decided.
        if run.presolve and may_fold and not self._has_none_on_fewer_points:
            with run.stage("folds"), run.trial(_SHARE * run.remaining) as trial:
                search_folds(model, self._search, standing, trial)
        if with_fewer_points and self._has_recurrence and not standing.is_settled:
            with run.stage("fewer points"):
                self.use_fewer_points(self._largest_on_fewer_points())
        if not standing.is_settled:
            with run.stage("model"):
                self._by_model(model)

    @property
    def _has_recurrence(self) -> bool:
        """With further limits, the search on fewer points could be the harder one."""
        search = self._search
        is_plain = search.largest and not search.at_least and len(search.at_most) == 1
        return is_plain and set(self._modelled.at_most) & {"td", "nctd"} == set(search.at_most)

    def _largest_on_fewer_points(self) -> int:
        """An upper bound for one point fewer. Each case that is solved helps with the next."""
        (size,) = self._search.at_most.values()
        most = int(2**size)
        deadline = self._run.elapsed + _SHARE * self._run.remaining
        for points in range(size + 1, self._search.points):
            fewer, most = most, with_more_points(most, points - 1, points, size)
            with self._run.trial(max(0, deadline - self._run.elapsed)) as trial:
                smaller = _Searcher(replace(self._search, points=points), trial)
                smaller.use_fewer_points(fewer)
                with trial.stoppable():
                    smaller.solve(with_fewer_points=False)
                most = int(smaller.standing.bounds()[1])
        return most

    def use_fewer_points(self, most: int) -> None:
        """No class on one point fewer has more concepts than this."""
        points, (size,) = self._search.points, self._search.at_most.values()
        self._most_on_fewer_points = most
        evidence = "by counting, from the solver's bounds on fewer points"
        self.standing.bound(with_more_points(most, points - 1, points, size), evidence)

    def _finished(self, model: Model) -> Model:
        if self._most_on_fewer_points is not None:
            (measure,) = self._search.at_most
            points = self._search.points
            limit_witnesses_avoiding_a_point(model, measure, points, self._most_on_fewer_points)
        if self._has_none_on_fewer_points:
            return assume_none_on_fewer_points(model, self._modelled)
        return break_symmetry(model, self._modelled, flips=self._search.may_flip)

    def _by_model(self, model: Model) -> None:
        run, standing = self._run, self.standing
        loaded = LoadedModel(partial(self._finished, model), run)
        size = np.ones((1, 2**self._search.points))
        loaded.add_rows(
            {"keep": np.vstack([size, -size])}, np.array([standing.least, -standing.most], float)
        )
        for outcome in generate_rows(loaded, self._cuts_against):
            if outcome.ending is Ending.INFEASIBLE:
                standing.settle(_BY_SOLVER)
            elif math.isfinite(outcome.bound):
                # The gateway minimizes, so for the largest class it bounds minus the size.
                bound = math.ceil(trusted(outcome.bound))
                standing.bound(-bound if standing.largest else bound, _BY_SOLVER)
            if outcome.point is not None and not self._tested.measures:
                # This class needs no test, so it counts even if the solver was stopped.
                standing.record(read_kept(outcome.point))
            if standing.is_settled:
                return
        if not standing.is_settled:
            run.give_up()

    def _cuts_against(self, point: Point) -> Rows | None:
        """Record the point's class if it passes the tests, and otherwise rule it out."""
        found = read_kept(point)
        cuts = self._tester.cuts_against(found.concepts)
        if cuts is None:
            self.standing.record(found)
        elif not cuts.coefficients["keep"].sum():
            self.standing.settle("since even the class of all concepts is below a limit")
            return None
        return cuts


# --------------------------------------------------------------------------------------------------
# Looking among the classes that a group of symmetries maps to themselves.
#
# Such a class takes or leaves whole orbits, so its model is small. It bounds nothing.

# Tuning values. A group is worth trying if it leaves this many orbits of concepts.
_ORBITS_OF_CONCEPTS = range(2, 41)
_DRAWS_A_CONCEPT = 8
_FOLDS_A_CONCEPT = 0.75
_FOLD_SECONDS_A_CONCEPT = 0.025
_POWERS = (1, 1, 2, 3)


def search_folds(model: Model, search: ClassSearch, standing: Standing, run: Run) -> None:
    """The model must not break any symmetry yet."""
    with run.loading(), PYOMO_LOCK:
        arrays = compile_model(model)
    assert arrays is not None
    layout = Layout(model)
    for done, orbit in enumerate(_groups(search, column_images(model), run)):
        run.report(done, None)
        small = _improving(folded(arrays, orbit, run.random), standing)
        values: Floats | None = None
        with run.trial(_FOLD_SECONDS_A_CONCEPT * 2**search.points) as trial:
            values = solve_arrays(small, trial).point
        if values is not None and (point := feasible_point(arrays, values[orbit])) is not None:
            standing.record(read_kept(Point(layout, point)))
        if standing.is_settled:
            return


def _groups(
    search: ClassSearch, images: Callable[[Symmetry], Indices], run: Run
) -> Iterator[Indices]:
    """The columns' orbits under random groups of one or two generators, each kind of group once."""
    count = 2**search.points
    seen: set[bytes] = set()
    for _ in range(_DRAWS_A_CONCEPT * count):
        run.check()
        generators = [_generator(search, images, run) for _ in range(run.random.integers(1, 3))]
        orbit = orbits(generators)
        # `keep` has the first columns.
        if len(np.unique(orbit[:count])) not in _ORBITS_OF_CONCEPTS:
            continue
        # Groups that differ by a renaming of the points have orbits of the same sizes.
        kind = np.bincount(np.bincount(orbit)).tobytes() + _shape(orbit[:count])
        if kind not in seen:
            seen.add(kind)
            yield orbit
        if len(seen) >= _FOLDS_A_CONCEPT * count:
            return


def _generator(search: ClassSearch, images: Callable[[Symmetry], Indices], run: Run) -> Indices:
    """A power of a random symmetry, since two symmetries themselves mostly generate too much."""
    power = step = images(random_symmetry(search.points, run.random, flips=search.may_flip))
    for _ in range(run.random.choice(_POWERS) - 1):
        power = step[power]
    return power


def _shape(orbit: Indices) -> bytes:
    """How many pairs of concepts in one orbit lie at each distance."""
    one, other = np.nonzero(orbit[:, None] == orbit)
    return np.bincount(np.bitwise_count(one ^ other)).tobytes()


def _improving(arrays: Compiled, standing: Standing) -> Compiled:
    """With a row that allows only the sizes still open. Each cost is ± an orbit's size."""
    sizes = sparse.csr_array(abs(arrays.costs)[None])
    return replace(
        arrays,
        matrix=sparse.vstack([arrays.matrix, sizes], format="csr"),
        row_lower=np.append(arrays.row_lower, standing.least),
        row_upper=np.append(arrays.row_upper, standing.most),
    )
