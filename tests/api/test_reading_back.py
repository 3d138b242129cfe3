"""Models as a Pyomo user handles them, and the way back from any solver to a checked answer."""

import copy
import pickle
import shutil
import subprocess

import highspy
import networkx as nx
import numpy as np
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.api.modelling import FORMULATIONS

pytestmark = pytest.mark.filterwarnings("ignore:.*objective is negated")
needs_cbc = pytest.mark.skipif(not shutil.which("cbc"), reason="cbc is not installed")

WALKS = to.families.from_set_cover({"a": [1, 2], "b": [3, 4], "c": [1, 3], "d": [2], "e": [4]})
PETS = to.ConceptClass({"cat": {"fur", "claws"}, "dog": {"fur"}, "owl": {"claws", "wings"}})
STRIPES = to.Pool([[0], [1], [2], [3]], list("xxyy"), states=list("abcd"))
COINS = to.WSCLearner({"heads": [8, 2], "fair": [5, 5]}, replacement=True, domain="HT")


def built(name, **more):
    instance, options = {
        to.LinearInstance: (WALKS, {}),
        to.Pool: (STRIPES, {}),
        to.ConceptClass: (PETS, {}),
        nx.Graph: (to.consistency_graph(PETS, 2), {}),
        to.WSCLearner: (COINS, {"concept": "fair"}),
    }[FORMULATIONS[name].takes]
    instance, options = {
        "noisy-learner": (PETS, {"noise": 0.1, "error": 0.2}),
        "optimal-values": (to.families.diamonds(2), {}),
        "margin-cover": (STRIPES, {"per_class": (1, 2)}),
        "extreme-ray-unbounded": (to.families.diamonds(4), {"direction": 3}),
        "extremal-class": (
            to.families.powerset(3),
            {"at_most": {"vcd": 2, "td": 2, "rtd": 2}, "at_least": {"vcd": 1, "td": 2, "rtd": 1}},
        ),
    }.get(name, (instance, options))
    return to.build_model(instance, name, **options, **more)


def gist(answer):
    """What every optimal point's answer shares."""
    if isinstance(answer, to.Lesson):
        return answer.size if answer.determined is None else answer.determined.sum()
    if isinstance(answer, to.Dimension):
        return answer.measure, answer.value
    return answer if answer is None else answer.extreme


def by_cbc(model, folder):
    to.write_model(model, folder / "a.mps")
    command = ["cbc", folder / "a.mps", "solve", "solu", folder / "a.sol"]
    subprocess.run(command, check=True, capture_output=True)
    return folder / "a.sol"


every_model = pytest.mark.parametrize("name", FORMULATIONS)
both_indices = pytest.mark.parametrize("by_label", [False, True])


@every_model
@both_indices
def test_every_part_is_indexed_by_named_sets_and_none_is_empty(name, by_label):
    model = built(name, by_label=by_label)
    sets = {id(one) for one in model.component_objects(pyo.Set)}
    for part in model.component_objects():
        assert len(part) > 0, part.name
        if part.is_indexed():
            assert {id(one) for one in part.index_set().subsets()} <= sets, part.name
        if meaning := model.legend.get(part.name):
            assert all(meaning(index) for index in part)


@needs_cbc
@every_model
@both_indices
def test_pickle_a_block_and_a_file_bring_the_same_answer(name, by_label, tmp_path):
    expected = to.solve_model(built(name))
    model = pickle.loads(pickle.dumps(built(name, by_label=by_label)))
    solution = to.solve_model(model.clone())
    assert solution.objective == pytest.approx(expected.objective)

    outer = pyo.ConcreteModel()
    outer.part = pyo.Block(rule=lambda _: copy.deepcopy(model))
    outer.part.objective.deactivate()
    outer.spare = pyo.Var(bounds=(0, 0))
    goal = outer.part.objective
    outer.goal = pyo.Objective(expr=goal.expr + outer.spare, sense=goal.sense)
    pyo.SolverFactory("highs").solve(outer)
    answers = [
        solution.answer,
        to.read_answer(outer.part),
        to.read_answer(outer, by_cbc(outer, tmp_path)),
        to.read_answer(model, by_cbc(model, tmp_path)),
    ]
    # A relaxation's optima differ in what they teach.
    if name not in ("budget-cover", "hitting-set", "margin-cover"):
        assert list(map(gist, answers)) == [gist(expected.answer)] * 4
    instance = {to.ConceptClass: PETS, to.Pool: STRIPES}.get(FORMULATIONS[name].takes, WALKS)
    for answer in answers:
        if isinstance(answer, to.Lesson | to.Dimension) and name not in (
            "teaching-size",
            "margin-cover",
        ):
            verdict = to.verify(instance, answer)
            assert verdict.valid
            assert verdict.proved or answer is solution.answer or answer.status != "optimal"


def test_labels_that_are_tuples_stay_one_index():
    concepts = to.ConceptClass({(0, 1): {(5,)}, (0,): {(1, 5), (5,)}, "": set()})
    model = to.build_model(concepts, "non-clashing", by_label=True)
    assert model.show[(0, 1), (5,)] is not model.show[(0,), (1, 5)]
    assert {concept for concept, _ in model.show} == set(concepts.concepts)
    model = to.build_model(concepts, "saturating-matching", positive=True, by_label=True)
    solution = to.solve_model(model)
    assert dict(solution.chosen["match"]) == solution.answer.teacher
    assert all(model.match[pair].value == 1 for pair in solution.answer.teacher.items())


@pytest.mark.parametrize("name", ["set-cover", "hitting-set"])
def test_the_answer_is_for_the_costs_that_the_model_holds(name):
    model = to.build_model(WALKS, name, costs=[1, 1, 1, 1, 9], forbidden=["e"], by_label=True)
    model.cost["a"] = 7
    for lesson in (to.solve_model(model).answer, to.read_answer(model)):
        if lesson is not None or name == "set-cover":
            assert (lesson.states, lesson.cost, lesson.status) == ((1, 2, 3), 3, "optimal")
            assert lesson.question["costs"] == (7, 1, 1, 1, 9)
            assert to.verify(WALKS, lesson).proved


@pytest.mark.parametrize(
    ("instance", "name", "options"),
    [(WALKS, "set-cover", {"episodes": [[0, 1], [2, 3, 4]]}), (STRIPES, "nearest-neighbor", {})],
)
def test_costs_that_no_question_can_hold_change_the_model(instance, name, options):
    model = to.build_model(instance, name, **options)
    model.cost[0] = 5
    lesson = to.solve_model(model).answer
    assert (lesson.status, lesson.question["changed_model"]) == ("feasible", True)


def test_only_a_rechecked_bound_is_claimed():
    model = to.build_model(to.library.load("stn9"), "set-cover")
    pyo.SolverFactory("highs").solve(model)
    lesson = to.read_answer(model)
    assert (lesson.size, lesson.lower_bound, lesson.status) == (5, 9 // 3, "feasible")


def test_values_that_are_no_solution_are_refused():
    model = built("set-cover")
    with pytest.raises(to.InputError, match="solve it first"):
        to.read_answer(model)
    model.show[0].value = 1
    with pytest.raises(to.InputError, match=r"break the constraint cover\["):
        to.read_answer(model)
    for variable in model.show.values():
        variable.set_value(0.5, skip_validation=True)
    with pytest.raises(to.InputError, match="0 or 1"):
        to.read_answer(model)
    with pytest.raises(to.InputError, match="from build_model"):
        to.read_answer(pyo.ConcreteModel())


def write_solution(solver, problem, path):
    if solver.startswith("highs"):
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.readModel(str(problem))
        highs.run()
        highs.writeSolution(str(path), 4 if solver == "highs sparse" else 0)
    elif solver == "cbc":
        subprocess.run(["cbc", problem, "solve", "solu", path], check=True, capture_output=True)
    elif solver == "scip":
        scip = pytest.importorskip("pyscipopt").Model()
        scip.hideOutput()
        scip.readProblem(str(problem))
        scip.optimize()
        scip.writeBestSol(str(path))
    else:
        gurobi = pytest.importorskip("gurobipy").read(str(problem))
        gurobi.optimize()
        gurobi.write(str(path))


@pytest.mark.parametrize("suffix", ["lp", "mps"])
@pytest.mark.parametrize(
    "solver", ["highs", "highs sparse", pytest.param("cbc", marks=needs_cbc), "scip", "gurobi"]
)
def test_a_solvers_own_file(solver, suffix, tmp_path, cli):
    problem, path = tmp_path / f"a.{suffix}", tmp_path / "a.sol"
    assert cli("export", "tower:8", "--formulation", "set-cover", "-o", problem)[0] == 0
    write_solution(solver, problem, path)
    code, out, _ = cli("verify", "tower:8", path, "--formulation", "set-cover")
    assert (code, "optimal" in out) == (0, True)
    for sides in (7, 9):
        code, _, err = cli("verify", f"tower:{sides}", path, "--formulation", "set-cover")
        assert (code, "not a solution of this model" in err) == (2, True)

    model = to.build_model(to.families.polygon_tower(8), "set-cover")
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert to.read_answer(model, path).states == (3, 4, 5, 6)
    model.cost[6] = 2
    with pytest.raises(to.InputError, match="its objective is 4, and its point has 5"):
        to.read_answer(model, path)
    assert model.show[6].value == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3,4,5", "not a solution file"),
        ("Infeasible - objective value 2\n 0 v_show_0 1 1", "found no solution"),
        ("solution status: infeasible\nno solution available", "found no solution"),
        ("Model status\nInfeasible\n\n# Primal solution values\nNone", "found no solution"),
        ("# Objective value = 1\nv_show_0 one", "expected a variable and its value"),
    ],
)
def test_a_file_with_no_solution(text, message, tmp_path):
    (tmp_path / "a.sol").write_text(text)
    with pytest.raises(to.InputError, match=message):
        to.read_answer(built("set-cover"), tmp_path / "a.sol")


def test_a_file_keeps_the_name_and_whole_indices(tmp_path):
    to.write_model(to.build_model(to.families.warmuth(), "non-clashing"), tmp_path / "a.mps")
    text = (tmp_path / "a.mps").read_text("utf-8")
    assert "\nNAME warmuth-non-clashing FREE\n" in text
    assert " v_show_9_4 " in text


@pytest.mark.parametrize("name", ["extreme-ray", "extreme-ray-unbounded"])
@pytest.mark.parametrize("scale", [1, 0.1])
def test_a_ray_test_has_its_certificate(name, scale):
    vectors = np.array([[2, 0, 1], [0, 30, 1], [-2, 0, 1], [2, 30, 2], [0, 0, 5]]) * scale
    instance = to.LinearInstance([[vector, 0 * vector] for vector in vectors], [0] * 5)
    for direction, vector in enumerate(vectors):
        test = to.solve_model(to.build_model(instance, name, direction=direction)).answer
        assert (test.extreme, test.vector.tolist()) == (direction < 3, vector.tolist())
        assert ("is an extreme ray" in str(test)) == test.extreme
        if test.extreme:
            assert np.flatnonzero(vectors @ test.weights < -1e-12).tolist() == [direction]
        else:
            terms = [term.coefficient * vectors[term.direction] for term in test.combination]
            assert sum(terms) == pytest.approx(vector)
            assert all(t.coefficient > 0 and t.direction != direction for t in test.combination)


def diet(sense):
    """By hand: the optimum is x = 3, y = 1, where `mix` and `floor` bind."""
    model = pyo.ConcreteModel()
    model.x, model.y = pyo.Var(bounds=(0, None)), pyo.Var(bounds=(0, None))
    model.mix = pyo.Constraint(expr=(0.004, 0.001 * model.x + 0.001 * model.y, 1))
    model.floor = pyo.Constraint(expr=-model.y <= -1)
    model.loose = pyo.Constraint(expr=model.x <= 10)
    model.objective = pyo.Objective(expr=sense * (20 * model.x + 50 * model.y), sense=sense)
    model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    return model


@pytest.mark.parametrize("sense", [1, -1])
def test_duals_are_those_of_pyomo(solver, sense):
    model, theirs = diet(sense), diet(sense)
    if solver == "scip":
        with pytest.raises(to.SolverError, match="gives no duals"):
            to.solve_model(model, solver=solver)
        return
    to.solve_model(model, solver=solver)
    pyo.SolverFactory("highs").solve(theirs)
    for one in (model, theirs):
        duals = [one.dual[row] for row in (one.mix, one.floor, one.loose)]
        assert duals == pytest.approx([sense * 20_000, sense * -30, 0])


def test_an_integer_model_has_duals_only_once_relaxed():
    model = to.build_model(to.library.load("stn9"), "set-cover")
    model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    with pytest.raises(to.InputError, match="has no duals"):
        to.solve_model(model)
    pyo.TransformationFactory("core.relax_integer_vars").apply_to(model)
    to.solve_model(model)
    assert sum(model.dual.values()) == pytest.approx(3)


def test_teach_and_verify_by_label():
    lesson = to.teach(
        WALKS, shown=["d"], constraints=lambda model: model.show["b"] == 0, by_label=True
    )
    assert lesson.states == (2, 4)
    assert to.verify(WALKS, ["c", "e"], shown=["d"], by_label=True)
    assert not to.verify(WALKS, ["c", "e"], by_label=True)
    assert to.verify(WALKS, lesson, by_label=True).valid
    named = to.teach(STRIPES, learner="nearest-neighbor", forbidden=["a", "d"], by_label=True)
    assert named.states == (1, 2)
    assert to.verify(STRIPES, named, by_label=True).proved
    assert to.teach(WALKS, episodes=[["c"], ["b", "a"]], by_label=True).episodes == (1,)
    with pytest.raises(to.InputError, match="no state is labelled 0"):
        to.teach(WALKS, shown=[0], by_label=True)
    with pytest.raises(to.InputError, match="by_label=True"):
        to.teach(WALKS, shown=["a"])
