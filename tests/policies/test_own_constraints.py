"""`teach(constraints=)` against every choice of states."""

from collections import Counter

import numpy as np
import pyomo.environ as pyo
import pytest
from hypothesis import given, settings

import teachopt as to
from tests import linear_oracle as oracle
from tests.policies.test_constraints import COUNT, question, valid_choices

TOWER = to.families.polygon_tower(6)


def random_rule(seed):
    """Two rows with mixed signs, so that a state may be wanted although it teaches nothing."""
    random = np.random.default_rng([seed, 1])
    rows, bounds = random.integers(-1, 2, (2, COUNT)), random.integers(-1, 2, 2)

    def add(model):
        model.own = pyo.ConstraintList()
        for row, bound in zip(rows.tolist(), bounds.tolist(), strict=True):
            model.own.add(
                sum((k + 2) * model.show[s] for s, k in enumerate(row))
                - 2 * sum(model.show.values())
                >= bound
            )

    return add, lambda states: bool((rows[:, sorted(states)].sum(axis=1) >= bounds).all())


@pytest.mark.parametrize(
    "names",
    [
        *[(), ("costs",), ("shown",), ("forbidden",), ("targets",), ("episodes",)],
        *[("targets", "costs", "forbidden"), ("episodes", "shown", "costs", "targets")],
    ],
    ids="+".join,
)
@settings(max_examples=12)
@given(seed=oracle.seeds)
def test_the_cheapest_lesson_that_obeys(names, seed):
    instance, asked = question(seed, names)
    add, obeys = random_rule(seed)
    items = asked.get("episodes", [[state] for state in range(COUNT)])
    costs = [
        cost
        for cost, chosen in valid_choices(instance, asked)
        if obeys({s for item in chosen for s in items[item]} - set(asked.get("shown", ())))
    ]
    lesson = to.teach(instance, constraints=add, **asked)
    if costs:
        assert (lesson.status, lesson.cost) == ("optimal", pytest.approx(min(costs)))
        assert obeys(lesson.states)
    else:
        assert lesson.status == "infeasible"
    assert to.verify(instance, lesson).valid


@settings(max_examples=12)
@given(seed=oracle.seeds)
def test_the_best_budget_that_obeys(seed):
    instance, _ = question(seed, ())
    add, obeys = random_rule(seed)
    scores = [
        sum(to.verify(instance, chosen, targets=[state]).valid for state in range(COUNT))
        for chosen in oracle.subsets(range(COUNT))
        if len(chosen) <= 2 and obeys(chosen)
    ]
    lesson = to.teach(instance, constraints=add, budget=2)
    if scores:
        assert (lesson.status, lesson.determined.sum()) == ("optimal", max(scores))
        assert obeys(lesson.states)
    else:
        assert lesson.status == "infeasible"
    assert to.verify(instance, lesson).valid


def test_a_dominated_state_is_still_on_offer(solver, tmp_path):
    lesson = to.teach(TOWER, constraints=lambda model: model.show[0] == 1, solver=solver)
    assert (lesson.states, lesson.status) == ((0, 2, 3, 4), "optimal")
    to.write(lesson, tmp_path / "lesson.json")
    verdict = to.verify(TOWER, to.read(tmp_path / "lesson.json"))
    assert (verdict.valid, verdict.proved) == (True, False)
    assert "constraints of the user's own" in verdict.reason
    assert [reason.necessary for reason in to.explain(TOWER, lesson)] == [False, True, True, True]


def attached(model):
    model.own = pyo.ConstraintList()
    return model.own.add(model.show[0] >= 1), model.own, model


@pytest.mark.parametrize(
    "form",
    [
        lambda m: (1, m.show[0], None),
        lambda m: [[(0.5, m.show[0] + m.show[2] - 1, 1)], []],
        lambda m: {"group": {"first": m.show[0] == 1}},
        lambda m: {0: m.show[0] == 1}.values(),
        lambda m: ((m.show[s] == 1 for s in group) for group in [[0], [2]]),
        lambda m: (None, m.show[0] == 1, pyo.Constraint.Skip),
        lambda m: (m.show[0] == 1, sum([]) <= 1, np.zeros(0).sum() <= 1),
        lambda m: [pyo.Constraint.Feasible, m.show[0] == 1],
        lambda m: pyo.Constraint([0], rule=lambda _, s: m.show[s] == 1),
        attached,
    ],
)
def test_whatever_is_returned_is_added(form):
    assert to.teach(TOWER, constraints=form).states == (0, 2, 3, 4)


def test_a_dropped_state_is_never_shown():
    odd_one = to.LinearInstance([[[1], [0]]] * 4, [0, 1, 0, 0])
    three = to.teach(odd_one, on_conflict="drop", constraints=lambda m: sum(m.show.values()) >= 3)
    assert three.states == (0, 2, 3)
    wanted = to.teach(odd_one, on_conflict="drop", constraints=lambda m: m.show[1].fix(1))
    assert wanted.status == "infeasible"


def test_a_stop_gives_no_lesson_that_disobeys():
    assert to.teach(TOWER, constraints=lambda m: m.show[0] == 1, time_limit=0).status == "unknown"


def test_a_class_balanced_lesson_for_iris():
    datasets = pytest.importorskip("sklearn.datasets")
    from sklearn.linear_model import LogisticRegression

    rows, species = datasets.load_iris(return_X_y=True)
    iris = to.adapters.from_classifier(LogisticRegression(max_iter=1000).fit(rows, species), rows)

    def balanced(model):
        counts = [sum(model.show[s] for s in np.flatnonzero(iris.policy == k)) for k in range(3)]
        return [counts[0] == counts[1], counts[1] == counts[2]]

    plain, lesson = to.teach(iris), to.teach(iris, constraints=balanced)
    sizes = Counter(action for _, action in lesson.demonstrations)
    assert len(set(sizes.values())) == 1
    assert plain.size <= lesson.size <= 3 * np.bincount(iris.policy[list(plain.states)]).max()
    assert (lesson.status, to.verify(iris, lesson).valid) == ("optimal", True)


def maximize(model):
    model.more = pyo.Objective(expr=model.show[0], sense=pyo.maximize)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"constraints": [1]}, "must be a function"),
        ({"constraints": maximize}, "objective"),
        ({"constraints": lambda m: m.show[0] * m.show[1] <= 0}, "linear"),
        ({"constraints": lambda m: sum([]) >= 1}, "False"),
        ({"constraints": lambda m: [np.zeros(0).sum() >= 1]}, "False"),
        ({"constraints": lambda m: m.show}, "IndexedVar"),
        ({"constraints": lambda m: {"a": [m.show[0] + m.show[1]]}}, r"show\[0\] \+ show"),
        ({"constraints": lambda m: "show[0] >= 1"}, "str"),
        ({"constraints": lambda m: (0, 2, 3)}, "int"),
        ({"constraints": lambda m: ("a", m.show[0], 1)}, "tuple"),
        ({"constraints": lambda m: m.show[0] > 0}, "Inequality"),
        ({"constraints": lambda m: m.clone().teachopt.rows}, "another model"),
        ({"constraints": lambda m: None, "method": "greedy"}, "greedy"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(to.InputError, match=message):
        to.teach(TOWER, **keywords)
