import pyomo.environ as pyo
import pytest
from pyomo import gdp, mpec

import teachopt as to
from tests.linear_oracle import steiner_triples
from tests.readers import optimum

AWKWARD = [
    "a b",
    "a_b",
    "状态",
    "x" * 3000,
    "end",
    "1st",
    "two\nlines\rEND",
    "min: \\ *\\ /",
    "=A1",
]
suffixes = pytest.mark.parametrize("suffix", ["lp", "mps"])


@suffixes
def test_set_cover_reads_back_whatever_the_labels(tmp_path, solver, suffix):
    instance = to.families.from_set_cover(dict(zip(AWKWARD, steiner_triples(2), strict=True)))
    path = tmp_path / f"cover.{suffix}"
    to.write_model(to.build_model(instance, "set-cover"), path)
    assert optimum(path, solver) == pytest.approx(5)
    assert "v_show_2: show state '状态'" in path.read_text(encoding="utf-8")


@suffixes
@pytest.mark.parametrize(
    ("vectors", "formulation", "options", "expected"),
    [
        ([[1, 0], [0, 1], [1, 1]], "realizability", {}, -1),
        ([[1, 0], [-1, 0], [0, 1]], "realizability", {}, 0),
        ([[1, 0], [0, 0]], "realizability", {}, 0),
        ([[1, 0], [0, 1], [1, 1]], "extreme-ray", {}, -1),
        ([[1, 0], [0, 1], [1, 1]], "extreme-ray", {"direction": 2}, 0),
        ([[1, 0], [0, 1], [1, 1]], "extreme-ray-unbounded", {"direction": 2}, 2),
        ([[1, 0]], "extreme-ray", {}, -1),
    ],
)
def test_cone_models(tmp_path, solver, suffix, vectors, formulation, options, expected):
    instance = to.LinearInstance([[vector, [0, 0]] for vector in vectors], [0] * len(vectors))
    path = tmp_path / f"cone.{suffix}"
    to.write_model(to.build_model(instance, formulation, **options), path)
    assert optimum(path, solver) == pytest.approx(expected)


@suffixes
def test_nothing_to_teach(tmp_path, solver, suffix):
    path = tmp_path / f"empty.{suffix}"
    to.write_model(to.build_model(to.LinearInstance([[[1]]], [0]), "set-cover"), path)
    assert optimum(path, solver) == 0


def users_model():
    model = pyo.ConcreteModel(name="my model \\ 模型")
    model.end = pyo.Var(domain=pyo.Integers)
    model.bin = pyo.Var(["a b", "a_b"], bounds=(0, 1))
    model.ranged = pyo.Constraint(expr=(-3, model.end, 2.5))
    model.objective = pyo.Objective(expr=model.end + sum(model.bin.values()) + 10, sense="maximize")
    return model


def test_a_users_own_names_and_maximization(tmp_path, solver):
    model = users_model()
    with pytest.warns(UserWarning, match="negated"):
        to.write_model(model, tmp_path / "own.mps")
    to.write_model(model, tmp_path / "own.lp")
    assert optimum(tmp_path / "own.mps", solver) == pytest.approx(-14)
    assert optimum(tmp_path / "own.lp", solver) == pytest.approx(14)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("bounds", [(None, None), (-3, None), (None, 4), (None, -2), (2, None)])
def test_an_integer_with_an_infinite_bound(tmp_path, solver, bounds, sign):
    model = pyo.ConcreteModel()
    model.whole, model.real = pyo.Var(domain=pyo.Integers, bounds=bounds), pyo.Var(bounds=(0, 0.25))
    model.row = pyo.Constraint(expr=(-20.5, model.whole + model.real, 30.5))
    model.objective = pyo.Objective(expr=sign * model.whole - model.real)
    to.write_model(model, tmp_path / "open.mps")
    end = (bounds[0] or -20) if sign == 1 else -(bounds[1] or 30)
    assert optimum(tmp_path / "open.mps", solver) == pytest.approx(end - 0.25)
    assert "E20" not in (tmp_path / "open.mps").read_text()


def test_a_failed_export_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.lp"
    path.write_text("good")
    model = users_model()
    model.curve = pyo.Constraint(expr=pyo.sin(model.end) <= 0)
    with pytest.raises(to.InputError, match="cannot write"):
        to.write_model(model, path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("good", [path])


def test_bad_requests():
    tower = to.families.polygon_tower(3)
    with pytest.raises(to.InputError, match="did you mean 'set-cover'"):
        to.build_model(tower, "setcover")
    with pytest.raises(to.InputError, match="option of set-cover"):
        to.build_model(tower, "set-cover", direction=1)
    with pytest.raises(to.InputError, match="below 4"):
        to.build_model(tower, "extreme-ray", direction=4)
    with pytest.raises(to.InputError, match=r"\.lp or \.mps"):
        to.write_model(users_model(), "model.txt")


@pytest.mark.parametrize(
    "component",
    [
        lambda part: pyo.LogicalConstraint(expr=part.truth),
        lambda part: gdp.Disjunct([1, 2]),
        lambda part: gdp.Disjunction(expr=[[part.x <= 0], [part.x >= 1]]),
        lambda part: mpec.Complementarity(expr=mpec.complements(part.x >= 0, part.x <= 1)),
    ],
    ids=["logical", "disjunct", "disjunction", "complementarity"],
)
def test_a_component_that_would_be_lost_is_refused_by_name(tmp_path, component):
    model = to.build_model(to.families.polygon_tower(4), "set-cover")
    model.part = part = pyo.Block()
    part.x, part.truth = pyo.Var(), pyo.BooleanVar()
    part.extra = component(part)
    for suffix in ("lp", "mps"):
        with pytest.raises(to.InputError, match=r"part\.extra"):
            to.write_model(model, tmp_path / f"model.{suffix}")
    with pytest.raises(to.InputError, match=r"part\.extra"):
        to.solve_model(model)
    part.deactivate()
    to.write_model(model, tmp_path / "model.mps")
    assert optimum(tmp_path / "model.mps", "highs") == to.solve_model(model).objective == 2


@suffixes
def test_a_transformed_disjunction_is_written(tmp_path, suffix):
    model = pyo.ConcreteModel()
    model.x = pyo.Var(bounds=(1, 9))
    model.either = gdp.Disjunction(expr=[[model.x <= 0], [model.x >= 4]])
    model.objective = pyo.Objective(expr=model.x)
    pyo.TransformationFactory("gdp.bigm").apply_to(model)
    to.write_model(model, tmp_path / f"model.{suffix}")
    assert optimum(tmp_path / f"model.{suffix}", "highs") == pytest.approx(4)


@suffixes
def test_a_stepped_domain_is_refused(tmp_path, suffix):
    model = users_model()
    model.end.domain = pyo.RangeSet(0, 10, 5)
    with pytest.raises(to.InputError, match="domain of 'end'"):
        to.write_model(model, tmp_path / f"model.{suffix}")
