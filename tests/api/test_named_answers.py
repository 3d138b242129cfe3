"""The models of named learners and their answers, against trying every lesson."""

import math
from functools import cache
from itertools import combinations

import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to

ROWS = range(6)
LESSONS = [rows for size in range(len(ROWS) + 1) for rows in combinations(ROWS, size)]
OPTIONS = [
    {},
    {"accuracy": 0.8},
    {"budget": 1},
    {"budget": 2},
    {"per_class": (2, None)},
    {"per_class": (None, 1)},
    {"shown": [0]},
    {"forbidden": [1, 4]},
    {"targets": [0, 2, 5]},
    {"accuracy": 0.7, "per_class": (1, 2), "shown": [5], "forbidden": [0], "targets": [0, 1, 2, 3]},
]


def right_by_distance(X, y, seen):
    distances = ((X[:, None] - X[seen]) ** 2).sum(axis=2).astype(float)
    is_own = y[:, None] == y[seen]
    own, other = (distances.min(axis=1, where=side, initial=np.inf) for side in (is_own, ~is_own))
    return own < other


def right_by_margin(X, y, seen):
    """With two classes, the weights are ±w. The shortest w makes some of its rows tight."""
    signed = np.column_stack([X, np.ones(len(X))]) * np.where(y, 1, -1)[:, None]
    tight = (list(rows) for size in (1, 2, 3) for rows in combinations(seen, size))
    weights = (np.linalg.pinv(signed[rows]).sum(axis=1) for rows in tight)
    fitting = (w for w in weights if (signed[seen] @ w > 1 - 1e-9).all())
    return signed @ min(fitting, key=np.linalg.norm, default=np.zeros(3)) > 1e-9


RULES = {"nearest-neighbor": right_by_distance, "margin-cover": right_by_margin}
each_formulation = pytest.mark.parametrize("name", RULES)


@cache
def grid_pool(seed):
    """On a grid, so with ties. An even seed has linear labels, and an odd one random ones."""
    random = np.random.default_rng(seed)
    X = np.column_stack(np.divmod(random.choice(16, len(ROWS), replace=False), 4))
    scores = random.random(len(ROWS)) if seed % 2 else X @ random.normal(size=2)
    return to.Pool(X, (scores > np.median(scores)).astype(int))


@cache
def right_after(name, pool, seen):
    return RULES[name](pool.X, pool.y, sorted(seen))


def objectives(
    name, pool, accuracy=1, budget=None, per_class=(0, None), shown=(), forbidden=(), targets=ROWS
):
    """For each lesson that answers the question: its size, or with a budget its errors."""
    least, most = per_class[0] or 0, per_class[1] or len(ROWS)
    found = {}
    for rows in LESSONS:
        counts = np.bincount(pool.y[list(rows)], minlength=2)
        if set(rows) & {*shown, *forbidden} or counts.min() < least or counts.max() > most:
            continue
        right = right_after(name, pool, frozenset([*rows, *shown]))[list(targets)]
        if budget is None and right.mean() >= accuracy:
            found[rows] = len(rows)
        elif budget is not None and len(rows) <= budget:
            found[rows] = np.count_nonzero(~right)
    return found


def check(name, pool, options, solver="highs"):
    valid = objectives(name, pool, **options)
    best = min(valid.values(), default=math.inf)
    solution = to.solve_model(to.build_model(pool, name, **options), solver=solver)
    lesson = solution.answer
    if not valid:
        assert (solution.status, lesson.status) == ("infeasible", "infeasible")
        return
    assert (solution.status, solution.objective) == ("optimal", pytest.approx(best))
    chosen = solution.chosen["show"]
    # Only a relaxation may have an optimal point that does not teach as well as it claims.
    assert valid.get(chosen) == best or name == "margin-cover"
    if chosen not in valid:
        assert lesson is None
        return
    right = right_after(name, pool, frozenset([*chosen, *options.get("shown", ())]))
    assert lesson.states == chosen
    assert lesson.agreement == pytest.approx(right[list(options.get("targets", ROWS))].mean())
    assert lesson.status == ("optimal" if valid[chosen] == best else "feasible")
    assert to.verify(pool, lesson).valid


@each_formulation
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_each_option(name, options, seed):
    check(name, grid_pool(seed), options)


@each_formulation
@pytest.mark.parametrize("solver", to.available_solvers())
def test_each_solver(name, solver):
    check(name, grid_pool(0), {}, solver)


@each_formulation
def test_a_changed_model_gives_each_lesson_and_no_bound(name):
    pool = grid_pool(0)
    valid = objectives(name, pool)
    model = to.build_model(pool, name)
    smallest = min(valid, key=len)
    fixed, most = smallest[0], len(smallest) + 1
    model.show[fixed].fix(1)
    model.size = pyo.Constraint(expr=sum(model.show.values()) <= most)
    model.another = pyo.ConstraintList()
    found = []
    while (solution := to.solve_model(model)).status == "optimal":
        chosen = solution.chosen["show"]
        if (lesson := solution.answer) is not None:
            assert (lesson.status, lesson.question["changed_model"]) == ("feasible", True)
            assert lesson.lower_bound == 0
            found.append(lesson.states)
        flips = (1 - model.show[row] if row in chosen else model.show[row] for row in ROWS)
        model.another.add(sum(flips) >= 1)
    # That the changed model is infeasible says nothing of the pool.
    assert solution.answer is None
    assert found
    assert sorted(found) == sorted(rows for rows in valid if fixed in rows and len(rows) <= most)


@each_formulation
@pytest.mark.parametrize(
    ("X", "options", "best"),
    [([[0], [0], [1]], {}, 2 / 3), ([[0], [1], [2]], {"forbidden": [1, 2]}, 1 / 3)],
)
def test_an_infeasible_model_holds_the_best_rows_found(name, X, options, best):
    pool = to.Pool(X, [0, 1, 1])
    solution = to.solve_model(to.build_model(pool, name, **options))
    lesson = solution.answer
    assert (solution.status, lesson.status) == ("infeasible", "infeasible")
    assert lesson.lower_bound == math.inf
    assert lesson.agreement == pytest.approx(best)


def test_nearest_neighbor_takes_only_a_pool():
    with pytest.raises(to.InputError, match="takes a Pool, got LinearInstance"):
        to.build_model(to.families.diamonds(2), "nearest-neighbor")
