"""`find_class`, against brute force and the known values."""

import json
import math
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

import teachopt as to
from teachopt.extremal import search
from tests import concept_oracle as oracle

AT_MOST = ["vcd", "td", "rtd", "nctd", "nctd+"]
AT_LEAST = ["vcd", "td", "td-min", "rtd"]
TESTED = ["nctd", "nctd+", "btd", "pbtd", "lbtd", "lbtd+", "lbtd++", "td+", "rtd+", "xtd"]


@cache
def value(sets, points, measure):
    return oracle.value(to.ConceptClass(sets, domain=range(points)), measure)


def by_brute_force(points, at_most, at_least, size):
    cube = [frozenset(s) for k in range(points + 1) for s in combinations(range(points), k)]
    counts = range(1, len(cube) + 1)
    for count in counts if size == "smallest" else reversed(counts):
        for sets in combinations(cube, count):
            is_low = all(value(sets, points, m) <= most for m, most in at_most.items())
            if is_low and all(value(sets, points, m) >= least for m, least in at_least.items()):
                return count
    return None


def random_question(seed, above, below):
    random = np.random.default_rng(seed)

    def limits(measures, values):
        chosen = random.choice(measures, random.integers(3), replace=False).tolist()
        return {measure: int(random.choice(values)) for measure in chosen}

    return {
        "at_most": limits(above, [0, 1, 1, 1, 2, 2, 2, 2, 3]),
        "at_least": limits(below, [0, 1, 1, 1, 2, 2, 2, 2, 3, 4]),
        "size": ["smallest", "largest"][seed % 2],
    }


def check(found, expected, question):
    assert found.size == expected, question
    assert found.status == ("infeasible" if expected is None else "optimal")
    if expected is not None:
        assert found.lower_bound == found.upper_bound == expected
        for measure, most in question["at_most"].items():
            assert oracle.value(found.concepts, measure) <= most
        for measure, least in question["at_least"].items():
            assert oracle.value(found.concepts, measure) >= least


@pytest.mark.parametrize("extra", [[], TESTED], ids=["modelled", "tested"])
@pytest.mark.parametrize("presolve", [True, False])
def test_against_brute_force(extra, presolve, monkeypatch):
    monkeypatch.setattr(search, "_LEAST_POINTS_TO_FOLD", 1)
    for seed in range(60 * presolve, 60 * presolve + 60):
        question = random_question(seed, sorted({*AT_MOST, *extra}), AT_LEAST + extra)
        found = to.find_class(3, **question, presolve=presolve, seed=seed)
        check(found, by_brute_force(3, **question), question)


def test_against_the_census_of_four_points():
    """The symmetry that is broken must lose no class."""
    rows = to.census(4, ["vcd", "td", "td-min", "rtd"])
    for seed in range(60):
        question = random_question(seed, ["vcd", "td", "rtd"], AT_LEAST)
        within = np.ones(len(rows), bool)
        for measure, most in question["at_most"].items():
            within &= rows[measure] <= most
        for measure, least in question["at_least"].items():
            within &= rows[measure] >= least
        best = min if question["size"] == "smallest" else max
        check(to.find_class(4, **question), best(rows["size"][within], default=None), question)


def test_warmuths_class_is_the_smallest_with_rtd_above_vcd(tmp_path):
    limits = {"at_most": {"vcd": 2}, "at_least": {"rtd": 3}}
    none = to.find_class(4, **limits)
    assert (none.status, none.concepts, none.lower_bound) == ("infeasible", None, math.inf)
    found = to.find_class(5, **limits)
    assert (found.size, found.status) == (10, "optimal")
    assert found.concepts.is_isomorphic(to.families.warmuth())
    for result in (none, found):
        to.write(result, tmp_path / "found.json")
        assert to.read(tmp_path / "found.json").to_dict() == result.to_dict()
    assert all(to.verify(found.concepts, each).proved for each in found.dimensions.values())


def test_a_ratio_of_two_needs_more_than_five_points():
    assert to.find_class(5, at_most={"vcd": 2}, at_least={"rtd": 4}).status == "infeasible"
    assert to.find_class(5, at_most={"vcd": 3}, at_least={"rtd": 4}).size == 20


@pytest.mark.parametrize(
    ("measure", "points", "limit", "size"),
    [
        *(("nctd", points, 1, 2 * points) for points in range(1, 8)),
        ("nctd", 4, 2, 16),
        *(("td", 4, limit, size) for limit, size in [(1, 4), (2, 8), (3, 12)]),
        *(("td", 5, limit, size) for limit, size in [(2, 10), (3, 20), (4, 25)]),
    ],
)
def test_the_largest_classes(measure, points, limit, size):
    found = to.find_class(points, at_most={measure: limit}, size="largest")
    assert (found.size, found.status) == (size, "optimal")
    assert to.verify(found.concepts, found.dimensions[measure].teacher, measure=measure)


def test_each_solver(solver):
    assert to.find_class(4, at_most={"td": 2}, size="largest", solver=solver).size == 8
    none = to.find_class(4, at_most={"vcd": 2}, at_least={"rtd": 3}, solver=solver)
    assert none.status == "infeasible"


@pytest.mark.parametrize("time_limit", [0, 1])
def test_a_stop_gives_true_bounds(time_limit):
    found = to.find_class(6, at_most={"nctd": 2}, size="largest", time_limit=time_limit)
    assert found.status == ("feasible" if found.concepts else "unknown")
    assert found.lower_bound == (found.size or 0) <= 37 <= found.upper_bound
    assert found.stats["stopped"] == "time_limit"


def test_limits_against_the_order_of_the_measures_need_no_solver():
    found = to.find_class(10, at_most={"td": 3}, at_least={"nctd": 4})
    assert (found.status, found.stats["solver_calls"]) == ("infeasible", 0)
    assert "nctd <= td on every class" in str(found)


def test_a_wrong_class_is_never_returned(monkeypatch):
    monkeypatch.setitem(search.extremal_class.__globals__["AT_MOST"], "vcd", lambda *_: None)
    with pytest.raises(to.SolverError, match="failed its check: vcd = 2"):
        to.find_class(3, at_most={"vcd": 1}, at_least={"td-min": 2})


@pytest.mark.parametrize(
    ("points", "options", "error", "message"),
    [
        (0, {}, to.InputError, "points must be a whole number"),
        (11, {}, to.LimitError, "points in a search: 11"),
        (10, {"at_most": {"nctd": 4}}, to.LimitError, "nonzeros in the model"),
        (3, {"at_most": {"vdc": 1}}, to.InputError, "did you mean 'vcd'"),
        (3, {"at_most": {"td-min": 1}}, to.InputError, "cannot take td-min in at_most"),
        (3, {"at_least": {"std": 1}}, to.InputError, "cannot take std in at_least"),
        (3, {"at_most": {"vcd": 1.5}}, to.InputError, "the limit on vcd"),
        (3, {"at_most": "vcd"}, to.InputError, "must be a mapping"),
        (3, {"size": "biggest"}, to.InputError, "smallest, largest"),
    ],
)
def test_bad_questions(points, options, error, message):
    with pytest.raises(error, match=message):
        to.find_class(points, **options)


@pytest.mark.parametrize("symmetric", [True, False])
def test_the_model_alone_against_brute_force(symmetric):
    for seed in range(200, 230):
        question = random_question(seed, AT_MOST, AT_LEAST)
        cube = to.families.powerset(3)
        model = to.build_model(cube, "extremal-class", **question, symmetric=symmetric)
        assert to.solve_model(model).objective == by_brute_force(3, **question)


def test_the_model_refuses_what_it_cannot_hold():
    with pytest.raises(to.InputError, match="cannot express nctd >= 2"):
        to.build_model(to.families.powerset(3), "extremal-class", at_least={"nctd": 2})
    with pytest.raises(to.InputError, match="give it powerset:5"):
        to.build_model(to.families.warmuth(), "extremal-class")


def test_the_command(cli, tmp_path):
    saved = tmp_path / "class.csv"
    code, out, _ = cli("find-class", 4, "--at-most", "nctd=1", "--largest", "--save-class", saved)
    assert code == 0
    assert "has 8 concepts (optimal" in out
    assert oracle.value(to.read(saved), "nctd") == 1
    limits = ["--at-most", "vcd=2", "--at-least", "rtd=3"]
    code, out, _ = cli("find-class", 4, *limits, "--format", "json")
    assert (code, json.loads(out)[0]["status"]) == (0, "infeasible")
    assert cli("find-class", 5, *limits, "--time-limit", 0)[0] == 3
    assert "as vcd=2; got 'vcd'" in cli("find-class", 4, "--at-most", "vcd")[2]
    assert "end the name with" in cli("find-class", 4, "--save-class", tmp_path / "class.lp")[2]


def test_a_result_can_be_verified():
    found = to.find_class(4, at_most={"td": 2}, size="largest")
    assert to.verify(found.concepts, found)
    assert not to.verify(to.families.powerset(4), found)
    assert not to.verify(found.concepts, replace(found, lower_bound=9, upper_bound=9))
    stricter = {**found.question, "at_most": {"td": 1}}
    assert "not within" in to.verify(found.concepts, replace(found, question=stricter)).reason


@pytest.mark.parametrize("size", ["smallest", "largest"])
def test_no_class_is_valid_unless_the_given_one_refutes_it(size):
    """A vcd of 2 takes four concepts, and a td of 0 allows only one."""
    none = to.find_class(3, at_most={"td": 0}, at_least={"vcd": 2}, size=size)
    cube = to.families.powerset(3)
    for verdict in (to.verify(cube, none), to.verify(none.concepts, none)):
        assert (verdict.valid, verdict.proved) == (True, False)
    assert not to.verify(cube, replace(none, status="optimal"))
    assert not to.verify(cube, replace(none, lower_bound=4, upper_bound=4))
    assert not to.verify(cube, replace(none, question={**none.question, "at_most": {"td": 3}}))
    assert to.verify(cube, to.find_class(3, at_least={"vcd": 2}, size=size, time_limit=0))


@pytest.mark.parametrize(
    "edit",
    [
        lambda saved: saved.update(size=5),
        lambda saved: saved.update(status="infeasible", upper_bound=8),
        lambda saved: saved["question"].update(at_most={}),
        lambda saved: saved["question"].update(at_most=None),
        lambda saved: saved["question"].update(at_most={"vcd": 1.5}),
        lambda saved: saved["question"].update(size="middling"),
        lambda saved: saved["dimensions"].insert(0, {**saved["dimensions"][0], "teacher": {}}),
        lambda saved: saved["dimensions"].append({**saved["dimensions"][0], "measure": "td"}),
    ],
)
def test_an_edited_file_is_caught(tmp_path, edit):
    found, path = to.find_class(3, at_most={"vcd": 1}, size="largest"), tmp_path / "found.json"
    saved = found.to_dict()
    edit(saved)
    path.write_text(json.dumps(saved))
    with suppress(to.InputError):
        assert not to.verify(found.concepts, to.read(path))


def test_one_interrupt_ends_every_step(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("teachopt.extremal.search.solve_arrays", interrupted)
    found = to.find_class(6, at_most={"nctd": 2}, size="largest")
    assert (found.stats["stopped"], found.stats["solver_calls"]) == ("interrupt", 0)


@pytest.mark.parametrize(("vcd", "least"), [(0, 1), (1, 2), (2, 3), (3, 4), (2, 4), (2, 2), (3, 2)])
def test_induction_on_the_points_loses_no_class(vcd, least):
    """The census of 5 points has rtd > vcd only in classes of 10, 20, 21 and 22 concepts."""
    pytest.importorskip("pysat")
    limits = {"at_most": {"vcd": vcd}, "at_least": {"rtd": least}, "solver": "cadical"}
    plain = to.find_class(5, **limits, presolve=False).size
    assert to.find_class(5, **limits).size == plain
    if vcd < least:
        assert plain == {(2, 3): 10, (3, 4): 20}.get((vcd, least))
        assert to.find_class(5, **limits, size="largest").size == {10: 10, 20: 22}.get(plain)


def test_a_ratio_of_two_needs_more_than_seven_points():
    pytest.importorskip("pysat")
    found = to.find_class(7, at_most={"vcd": 2}, at_least={"rtd": 4}, solver="cadical")
    assert found.status == "infeasible"
    assert to.find_class(5, at_most={"vcd": 2}, at_least={"nctd": 3}, solver="cadical").size is None


def test_an_inductive_model_needs_both_limits():
    with pytest.raises(to.InputError, match="inductive needs"):
        to.build_model(
            to.families.powerset(3), "extremal-class", at_most={"vcd": 1}, inductive=True
        )


def test_an_open_search_by_highs_points_to_cadical():
    found = to.find_class(6, at_most={"vcd": 2}, at_least={"rtd": 4}, time_limit=0)
    assert "--solver cadical" in str(found)
    assert "cadical" not in str(to.find_class(3, at_least={"vcd": 1}))


def test_a_class_and_its_teacher_as_frames():
    concepts = to.ConceptClass({"a": {1}, (0, 1): {1, 2}})
    assert concepts.to_frame().to_dict("index") == {"a": {1: 1, 2: 0}, (0, 1): {1: 1, 2: 1}}
    teacher = to.dimension(concepts, "rtd+").to_frame()
    assert teacher.to_dict("index") == {
        "a": {"witness": "{}", "size": 0},
        (0, 1): {"witness": "{2}", "size": 1},
    }
