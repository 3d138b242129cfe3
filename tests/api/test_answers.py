"""`Solution.answer`, against brute force."""

import json
import math
import pickle
from dataclasses import replace

import cloudpickle
import numpy as np
import pyomo.environ as pyo
import pytest
from matplotlib.figure import Figure

import teachopt as to
from teachopt.models.origin import source_of
from teachopt.solvers import any_model
from tests import concept_oracle, linear_oracle

TOWER, WARMUTH = to.families.polygon_tower(6), to.families.warmuth()
WALKS = to.families.from_set_cover({"a": [1, 2], "b": [3, 4], "c": [1, 3], "d": [2], "e": [4]})
SEEDS = range(8)
MEASURES = [
    ("teaching-set", {}, "td"),
    ("teaching-set", {"positive": True}, "td+"),
    ("preference-order", {}, "rtd"),
    ("preference-order", {"positive": True}, "rtd+"),
    ("non-clashing", {}, "nctd"),
    ("non-clashing", {"positive": True}, "nctd+"),
    ("saturating-matching", {}, "lbtd"),
    ("saturating-matching", {"positive": True}, "lbtd+"),
    ("saturating-matching", {"positive": True, "multisets": True}, "lbtd++"),
]


def answer(instance, name, solver="highs", **options):
    return to.solve_model(to.build_model(instance, name, **options), solver=solver).answer


def random_class(seed):
    """It may have repeats, and an empty concept."""
    random = np.random.default_rng(seed)
    shape = random.integers(1, 6), random.integers(1, 5)
    return to.ConceptClass.from_matrix(random.random(shape) < 0.6)


def report(monkeypatch, **claims):
    """Have the solver say this of its point."""
    solve = any_model.solve_model
    monkeypatch.setattr(any_model, "solve_model", lambda *a, **k: replace(solve(*a, **k), **claims))


@pytest.mark.parametrize(("name", "options", "measure"), MEASURES)
def test_a_dimension_is_that_of_brute_force(name, options, measure):
    for seed in SEEDS:
        concepts, empty_witness = random_class(seed), seed % 3 > 0
        result = answer(concepts, name, empty_witness=empty_witness, **options)
        assert result.measure == measure
        assert result.value == concept_oracle.value(concepts, measure, empty_witness)
        assert to.verify(concepts, result).proved


def test_a_shattered_set_is_that_of_brute_force():
    for concepts in map(random_class, SEEDS):
        result = answer(concepts, "shattered-set")
        assert result.value == concept_oracle.value(concepts, "vcd")
        assert to.verify(concepts, result).proved


@pytest.mark.parametrize("prior", ["free", "uniform"])
@pytest.mark.parametrize(("multisets", "measure"), [(False, "wsctd+"), (True, "wsctd++")])
def test_a_sampling_matching_brings_a_learner_that_it_teaches(prior, multisets, measure):
    for seed in SEEDS:
        rows = np.unique(random_class(seed).matrix, axis=0)
        if not rows.any():
            continue
        concepts = to.ConceptClass.from_matrix(rows[rows.any(axis=1)])
        result = answer(concepts, "sampling-matching", multisets=multisets, prior=prior)
        assert result.value == to.dimension(concepts, measure, prior=prior).value
        assert to.verify(concepts, result)
        if result.value < math.inf:
            assert all(result.learner.guess(shown) == c for c, shown in result.teacher.items())


@pytest.mark.parametrize("seed", SEEDS)
def test_a_lesson_is_that_of_brute_force(seed):
    instance = linear_oracle.random_instance(seed)
    costs = np.random.default_rng(seed).integers(0, 9, 5) / (1 + seed % 2 * 9)
    shown, forbidden = [0][: seed % 2], [1][: seed % 3]
    allowed = sorted({*range(5)} - {*shown, *forbidden})
    for name, options in [("set-cover", {}), ("hitting-set", {"targets": [1, 2]})]:
        targets = options.get("targets")
        cheapest = min(
            (
                costs[list(states)].sum()
                for states in linear_oracle.subsets(allowed)
                if linear_oracle.teaches(instance, [*states, *shown], targets)
            ),
            default=math.inf,
        )
        model = to.build_model(
            instance, name, costs=costs, shown=shown, forbidden=forbidden, **options
        )
        solution = to.solve_model(model)
        if solution.answer is None:
            assert not linear_oracle.teaches(instance, [*solution.chosen["show"], *shown], targets)
            continue
        assert solution.answer.status == ("optimal" if cheapest < math.inf else "infeasible")
        assert solution.answer.lower_bound == pytest.approx(cheapest)
        assert to.verify(instance, solution.answer)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_budget_says_what_it_determines_and_bounds_the_best(seed):
    instance, budget = linear_oracle.random_instance(seed), seed % 3

    def score(states):
        return sum(linear_oracle.teaches(instance, states, [state]) for state in range(5))

    best = max(score(s) for s in linear_oracle.subsets(range(5)) if len(s) <= budget)
    lesson = answer(instance, "budget-cover", budget=budget)
    assert lesson.determined.sum() == score(lesson.states) <= best <= lesson.most_determined
    assert (lesson.status == "optimal") == (score(lesson.states) == lesson.most_determined)


def test_episodes_are_read_as_episodes():
    lesson = answer(WALKS, "set-cover", episodes=[[2], [0, 1], [3]])
    assert (lesson.episodes, lesson.states, lesson.cost) == ((1,), (0, 1), 1)


@pytest.mark.parametrize(
    ("instance", "name", "value"),
    [(TOWER, "set-cover", 3), (WARMUTH, "teaching-set", 3), (WARMUTH, "non-clashing", 2)],
)
def test_an_answer_is_printed_saved_and_verified(instance, name, value, solver, tmp_path):
    solution = to.solve_model(to.build_model(instance, name), solver=solver)
    result = solution.answer
    assert (result.status, result.lower_bound, result.stats["solver"]) == ("optimal", value, solver)
    assert result.stats["decided_by"] == "solver"
    assert str(result) in str(solution)
    assert json.loads(json.dumps(solution.to_dict()))["answer"] == result.to_dict()
    to.write(result, tmp_path / "answer.json")
    assert to.verify(instance, to.read(tmp_path / "answer.json")).proved


def test_a_lesson_is_explained_like_that_of_teach():
    lesson, taught = answer(TOWER, "set-cover"), to.teach(TOWER)
    assert str(to.explain(TOWER, lesson)) == str(to.explain(TOWER, taught))
    assert np.array_equal(lesson.rays, taught.rays)


@pytest.mark.parametrize(
    ("instance", "name", "plot"),
    [
        (TOWER, "set-cover", "cone"),
        (TOWER, "set-cover", "coverage"),
        (WARMUTH, "non-clashing", "witnesses"),
        (WARMUTH, "saturating-matching", "matching"),
    ],
)
def test_an_answer_is_plotted(instance, name, plot):
    ax = Figure().subplots()
    getattr(to.plots, plot)(instance, answer(instance, name), ax=ax)
    assert ax.has_data()


def test_a_preference_order_has_its_plan():
    concepts = to.ConceptClass({"none": set(), "x": {1}, "y": {2}})
    result = answer(concepts, "preference-order", positive=True)
    assert result.value == 1
    assert result.order[0] == "none"


@pytest.mark.parametrize(
    ("instance", "name", "options"),
    [
        (TOWER, "cover-prices", {}),
        (WARMUTH, "teaching-set", {"concept": WARMUTH.concepts[0]}),
        (WARMUTH, "teaching-set", {"among": WARMUTH.concepts[:3]}),
        (WARMUTH, "saturating-matching", {"positive": True, "max_size": 1}),
        (to.WSCLearner([[8, 2], [2, 8]], replacement=True), "likelihood-witness", {"concept": 0}),
    ],
)
def test_a_model_with_no_reading_has_no_answer(instance, name, options):
    assert answer(instance, name, **options) is None


def test_a_size_limit_that_is_met_leaves_the_dimension():
    assert (
        answer(to.families.powerset(2), "saturating-matching", positive=True, max_size=2).value == 2
    )


def reprice(model):
    model.price = pyo.Param(initialize=0, mutable=True)
    model.objective.expr += model.price * model.show[0]
    model.price = 5


def unpickled(model):
    return pickle.loads(cloudpickle.dumps(model))


CHANGES = {
    "a parameter": reprice,
    "a row less": lambda m: m.cover[0].deactivate(),
    "a constraint": lambda m: m.add_component("mine", pyo.Constraint(expr=m.show[0] == 0)),
    "a variable": lambda m: m.add_component("mine", pyo.Var(bounds=(0, 1))),
    "an edit": lambda m: m.cover[0].set_value(m.cover[0].body >= 2),
    "a fixing": lambda m: m.show[0].fix(0),
    "a bound": lambda m: m.show[3].setlb(1),
    "a domain": lambda m: setattr(m.show[3], "domain", pyo.UnitInterval),
    "an objective": lambda m: m.objective.set_value(m.objective.expr + 5 * m.show[0]),
    "a sense": lambda m: m.objective.set_sense(pyo.maximize),
}


@pytest.mark.parametrize("cloned", ["never", "before", "after", "pickled"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_model_claims_no_bound(change, cloned):
    model = to.build_model(WALKS, "set-cover")
    model = model.clone() if cloned == "before" else model
    CHANGES[change](model)
    model = unpickled(model) if cloned == "pickled" else model
    solution = to.solve_model(model.clone() if cloned == "after" else model)
    lesson = solution.answer
    assert (solution.status, lesson.status, lesson.lower_bound) == ("optimal", "feasible", 0)
    assert lesson.question["changed_model"] is True
    assert lesson.cost == lesson.size
    assert linear_oracle.teaches(WALKS, lesson.states)


@pytest.mark.parametrize(("instance", "name"), [(WALKS, "set-cover"), (WARMUTH, "non-clashing")])
def test_solving_cloning_exporting_and_undoing_are_no_change(instance, name, tmp_path):
    model = to.build_model(instance, name)
    to.solve_model(model)
    to.write_model(model, tmp_path / "model.lp")
    variable = next(iter(model.show.values()))
    variable.fix(0)
    variable.unfix()
    clone = model.clone()
    assert source_of(clone) is source_of(model)
    for each in (model, clone, unpickled(model)):
        result = to.solve_model(each).answer
        assert (result.status, result.lower_bound) == ("optimal", 2)
        assert "changed_model" not in result.question


@pytest.mark.parametrize(
    ("instance", "name", "rows"),
    [
        (TOWER, "set-cover", "cover"),
        (TOWER, "budget-cover", "budget"),
        (WARMUTH, "teaching-set", "separates"),
        (WARMUTH, "preference-order", "separates"),
        (WARMUTH, "saturating-matching", "taught"),
        (WARMUTH, "sampling-matching", "distinct"),
        (WARMUTH, "shattered-set", "agrees"),
    ],
)
def test_a_point_that_no_longer_teaches_is_no_answer(instance, name, rows):
    model = to.build_model(instance, name)
    model.del_component(rows)
    solution = to.solve_model(model)
    assert (solution.status, solution.answer) == ("optimal", None)


def test_a_fractional_point_or_none_is_no_answer():
    model = to.build_model(WALKS, "set-cover")
    assert to.solve_model(model, time_limit=0).answer is None
    for variable in model.show.values():
        variable.domain = pyo.UnitInterval
        variable.setlb(0.75)
    assert to.solve_model(model).answer is None
    model.nothing = pyo.Constraint(expr=model.show[0] <= 0)
    solution = to.solve_model(model)
    assert (solution.status, solution.answer) == ("infeasible", None)


def test_a_changed_dimension_says_so_after_a_trip_to_a_file(tmp_path):
    model = to.build_model(WARMUTH, "non-clashing")
    for element in range(4):
        model.show[0, element].fix(1)
    to.write(to.solve_model(model).answer, tmp_path / "answer.json")
    result = to.read(tmp_path / "answer.json")
    assert (result.lower_bound, result.upper_bound, result.status) == (0, 4, "feasible")
    verdict = to.verify(WARMUTH, result)
    assert verdict.valid
    assert not verdict.proved
    assert "changed" in verdict.reason


def test_a_changed_shattered_set_keeps_the_bound_from_counting():
    model = to.build_model(WARMUTH, "shattered-set")
    model.few = pyo.Constraint(expr=sum(model.pick.values()) <= 1)
    result = to.solve_model(model).answer
    assert (result.lower_bound, result.upper_bound) == (1, 3)


@pytest.mark.parametrize(("bound", "lower"), [(-math.inf, 0), (1.5, 2), (2 + 1e-9, 2)])
def test_a_stopped_solve_keeps_true_bounds(bound, lower, monkeypatch):
    report(monkeypatch, status=to.Status.FEASIBLE, bound=bound)
    result = answer(WARMUTH, "teaching-set")
    assert (result.lower_bound, result.upper_bound, result.status) == (lower, 3, "feasible")


def test_a_stopped_cover_keeps_true_bounds(monkeypatch):
    """Any two of the three sets cover, and half of each would."""
    odd = to.families.from_set_cover({"a": [1, 2], "b": [2, 3], "c": [1, 3]})
    model = to.build_model(odd, "set-cover")
    solve = any_model.solve_model

    def stop_with_everything(model, **keywords):
        solution = solve(model, **keywords)
        model.show.set_values(dict.fromkeys(model.show, 1))
        return replace(solution, status=to.Status.FEASIBLE, objective=3.0, bound=1.5)

    monkeypatch.setattr(any_model, "solve_model", stop_with_everything)
    lesson = to.solve_model(model).answer
    assert (lesson.status, lesson.size, lesson.lower_bound) == ("feasible", 3, 2)


@pytest.mark.parametrize(("instance", "name"), [(TOWER, "set-cover"), (WARMUTH, "teaching-set")])
def test_a_false_claim_of_infeasibility_is_caught(instance, name, monkeypatch):
    report(monkeypatch, status=to.Status.INFEASIBLE, objective=None, bound=math.inf)
    with pytest.raises(to.SolverError, match="yet an answer exists"):
        answer(instance, name)


@pytest.mark.parametrize("name", ["teaching-set", "preference-order"])
def test_verify_recounts_a_solvers_bound(name):
    result = answer(WARMUTH, name)
    whole = {
        c: tuple(zip(WARMUTH.domain, row, strict=True))
        for c, row in zip(WARMUTH.concepts, WARMUTH.matrix.tolist(), strict=True)
    }
    inflated = replace(result, teacher=whole, lower_bound=5, upper_bound=5)
    assert to.verify(WARMUTH, result).proved
    assert "does not show" in to.verify(WARMUTH, inflated).reason
