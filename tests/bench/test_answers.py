"""What is raced, how an answer is judged, and how it is scored and shown."""

import gzip
import math
import sys
from pathlib import Path

import pandas as pd
import pyomo.environ as pyo
import pytest

import teachopt as to
from teachopt.bench import isolation
from teachopt.bench.judge import Problem, judged
from teachopt.bench.race import named_problems
from teachopt.bench.report import profile_svg, ratios, scores, solve_times
from teachopt.bench.results import Row
from teachopt.library.entries import entry
from tests.bench.stand_ins import StandIn

pytestmark = pytest.mark.usefixtures("solved_here")


def row(status, objective=None, bound=None, **others):
    fields = {"problem": "p", "solver": "s", "repeat": 1, "time_limit": 7, "seed": 0, "model": "m"}
    return Row(status=status, objective=objective, bound=bound, **fields | others)


def knapsack():
    """The first and the last item fit together, and are worth 9; with the constant, 19."""
    model = pyo.ConcreteModel(name="knapsack")
    model.take = pyo.Var(range(3), domain=pyo.Binary)
    a, b, c = model.take.values()
    model.room = pyo.Constraint(expr=2 * a + 3 * b + 4 * c <= 6)
    model.worth = pyo.Objective(expr=3 * a + 4 * b + 6 * c + 10, sense=pyo.maximize)
    return model


def test_every_kind_of_problem(solver):
    to.write_model(knapsack(), "knapsack.lp")
    to.write_model(to.build_model(to.families.polygon_tower(8), "set-cover"), "tower.mps")
    known = entry(to.library.names("quick")[0])
    problems = [knapsack(), "knapsack.lp", Path("tower.mps"), f"library:{known.name}"]
    runs = to.benchmark(problems, [solver])
    assert runs["objective"].tolist() == pytest.approx([19, 19, 4, known.lower])
    assert runs["bound"].tolist() == pytest.approx([19, 19, 4, known.lower])
    assert runs.attrs["summary"][solver]["solved"] == 4
    assert list(runs)[:10] == [
        *("problem", "solver", "status", "objective", "bound", "correct"),
        *("load_seconds", "solve_seconds", "nodes", "peak_mb"),
    ]


def test_an_infeasible_model(solver):
    model = knapsack()
    model.greed = pyo.Constraint(expr=sum(model.take.values()) >= 3)
    runs = to.benchmark(model, solver)
    assert runs[["status", "correct"]].to_numpy().tolist() == [["infeasible", True]]


def test_a_liar_is_caught_by_a_later_point_and_never_wins(triangle, cli):
    solvers = "--solver", "liar", "--solver", "highs"
    code, out, err = cli("bench", triangle, *solvers, "--results", "r.csv", "--report", "r.html")
    reason = "it says that 3 is optimal, but highs has a checked point at 2"
    assert code == 4
    assert f"WRONG ANSWER from liar on triangle.lp: {reason}" in err
    assert out.splitlines()[-2].split() == ["liar", "0", "of", "1", "1", "60.0"]
    assert pd.read_csv("r.csv")["correct"].tolist() == [False, True]
    assert f"<li>liar on triangle.lp: {reason}</li>" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize("value", [0, 0.5])
def test_a_point_that_breaks_the_model_is_caught_with_no_rival(triangle, monkeypatch, value):
    monkeypatch.setattr(StandIn, "value", value)
    with pytest.warns(UserWarning, match="gave no point that satisfies the model"):
        assert to.benchmark(triangle, "liar")["correct"].tolist() == [False]


@pytest.mark.parametrize(
    ("claim", "correct"),
    [
        (("optimal", 19, 19), True),
        (("feasible", 17, 20), True),
        (("unknown", None, 19), True),
        (("unknown",), None),
        (("optimal", 17, 17), False),
        (("feasible", 20, 21), False),
        (("feasible", 16, 18), False),
        (("infeasible",), False),
        (("unbounded",), False),
    ],
)
def test_claims_against_a_known_maximum(claim, correct):
    known = Problem("p", named_problems(knapsack())[0].model, 19, 19)
    assert judged(row(*claim), known, [row(*claim)]).correct is correct


def test_a_refusal_is_neither_wrong_nor_a_crash(triangle, cli, monkeypatch):
    def refuse(*_):
        raise to.SolverError("it takes no such model")

    monkeypatch.setattr(isolation, "LoadedModel", refuse)
    code, out, _ = cli("bench", triangle, "--solver", "highs")
    assert (code, out.splitlines()[2].split()[2]) == (0, "unsupported")


def test_cp_sat_refuses_continuous_variables(triangle):
    if "cp-sat" not in to.available_solvers():
        pytest.skip("cp-sat is not installed")
    relaxed = knapsack()
    relaxed.take.domain = pyo.UnitInterval
    runs = to.benchmark([relaxed, triangle], "cp-sat")
    assert runs["status"].tolist() == ["unsupported", "optimal"]


def test_scores_by_hand():
    def timed(solver, problem, seconds, correct=True):
        return row(
            "optimal", solver=solver, problem=problem, solve_seconds=seconds, correct=correct
        )

    rows = [timed("b", "p", 0.5, False), timed("b", "q", 1), timed("a", "p", 0), timed("a", "q", 3)]
    found = scores(rows)
    assert [(name, s.solved, s.wrong) for name, s in found.items()] == [("a", 2, 0), ("b", 1, 1)]
    # √(1 · 4) − 1, and √(8 · 2) − 1 with the limit of 7 charged for the wrong answer.
    assert [score.mean_seconds for score in found.values()] == pytest.approx([1, 3])
    assert ratios(solve_times(rows)) == {"a": [1, 3], "b": [math.inf, 1]}


def test_names_stay_text(triangle):
    name = "=<script>alert(1)</script>"
    to.benchmark({name: triangle}, "highs", results="r.csv", report="r.html")
    assert "<script" not in Path("r.html").read_text("utf-8")
    assert pd.read_csv("r.csv")["problem"].tolist() == [f"'{name}"]


def test_the_profile_shows_a_solvers_name_as_text():
    svg = profile_svg({r"<b> $\nonesuch$": {"p": 1.0}, "unsolved": {"p": math.inf}})
    assert svg.startswith("<svg")
    assert r"&lt;b&gt; $\nonesuch$" in svg


def test_the_report_is_written_without_matplotlib(triangle, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    to.benchmark(triangle, "highs", report="r.html")
    report = Path("r.html").read_text("utf-8")
    assert "pip install matplotlib" in report
    assert "<td>optimal</td>" in report


def test_a_family_with_a_formulation(cli):
    code, out, _ = cli("bench", "tower:8", "--formulation", "set-cover", "--solver", "highs")
    assert code == 0
    assert out.splitlines()[2].split()[:5] == ["tower:8", "set-cover", "highs", "optimal", "4.0"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a SOURCE or --suite"),
        (["tower:8"], "needs --formulation"),
        (["absent.mps"], "no such file"),
        (["library:absent"], "library instance"),
        (["triangle.lp", "--solver", "highs"], "given twice"),
        (["triangle.lp", "--results", "r", "--report", "r"], "a file each"),
    ],
)
def test_bad_input_is_refused_before_any_run(triangle, cli, solved_here, arguments, cause):
    code, _, err = cli("bench", "--solver", "highs", *arguments)
    assert (code, solved_here) == (2, [])
    assert cause in err


def mps(before="", rows="", after=""):
    """x is from 2 to 5, and costs 1, or 10 in the second objective."""
    return (
        f"NAME t\n{before}ROWS\n N one\n N ten\n G least\n{rows}COLUMNS\n x one 1 ten 10\n"
        f" x least 1\nRHS\n rhs least 2\nBOUNDS\n UP b x 5\n{after}ENDATA\n"
    )


def lp(rest):
    return f"min\n cost: x\nst\n row: {rest}\nend\n"


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.mps", mps("OBJSENSE MAXIMIZE\n"), 5),
        ("a.mps", mps("OBJSENSE MAXIMIZE\n").replace("\n", "\r\n"), 5),
        ("a.mps", mps("OBJSENS\n    MAX\n"), 5),
        ("a.mps", mps(after="OBJSENSE MAX\n"), 5),
        ("a.mps", mps("* OBJSENSE MAX\nOBJSENSE MINIMIZE\nOBJNAME one\n"), 2),
        ("a.mps", mps("OBJNAME\n ten\n"), "OBJNAME"),
        ("a.mps", mps(rows="LAZYCONS\n L late\n"), "section LAZYCONS"),
        ("a.mps", mps(after="SOS\n S1 SOS s 1\n x 1\n"), "SOS not supported"),
        ("a.mps", mps().replace("rhs least", "rhs lest"), '"lest" in RHS section is not defined'),
        ("a.lp", lp("1e-10 x >= 1"), 1e10),
        ("a.lp", lp("1e-13 x >= 1"), "1e-13.*ignored"),
        ("a.lp", lp("x + 1 >= 3"), "line 4.*a constant on the left"),
        ("a.lp", lp("x >= 1\nLazy Constraints\n late: x >= 2"), "section Lazy Constraints"),
        ("a.lp", lp("x + y >= 1\nSOS\n s: S1:: x:1 y:2"), "SOS constraints"),
    ],
)
def test_a_file_is_read_rightly_or_refused(name, text, expected, is_packed, capfd):
    path = Path(f"{name}.gz" if is_packed else name)
    path.write_bytes(gzip.compress(text.encode()) if is_packed else text.encode())
    if isinstance(expected, str):
        with pytest.raises(to.InputError, match=expected):
            to.benchmark(path, "highs")
    else:
        assert to.benchmark(path, "highs")["objective"].tolist() == pytest.approx([expected])
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("rest", "claims", "verdicts"),
    [
        ("x - 3 y = 1", [("infeasible",), ("unbounded",)], [False, True]),
        ("x - 3 y = 1\ngeneral\n x y", [("unbounded",), ("infeasible",)], [True, False]),
        ("x - 3 y = 1", [("optimal", 4, 4), ("unbounded",)], [False, True]),
        ("x + y <= 1", [("infeasible",), ("unbounded",)], [False, None]),
        ("x + y <= 1", [("optimal", 1, 1), ("unbounded",)], [True, None]),
        ("y <= -1", [("infeasible",), ("unbounded",)], [None, None]),
        ("y <= -1\nbounds\n x <= 1", [("infeasible",), ("unbounded",)], [True, False]),
        # These rows meet at x = 10¹⁰, which a solver's tolerance takes for never.
        ("x - y <= 0\n y - 0.9999999999 x <= 1", [("infeasible",), ("unbounded",)], [False, None]),
    ],
)
def test_a_point_and_a_ray_settle_a_dispute(rest, claims, verdicts):
    Path("a.lp").write_text(f"max\n gain: x\nst\n {rest}\nend\n")
    [problem], rows = named_problems("a.lp"), []
    for claim in claims:
        rows.append(judged(row(*claim), problem, [*rows, row(*claim)]))
        rows = [judged(one, problem, rows) for one in rows]
    assert [one.correct for one in rows] == verdicts
    assert [judged(one, problem, rows) for one in rows] == rows


def test_a_point_refutes_infeasible_even_if_it_beats_the_known_bound():
    known = Problem("p", named_problems(knapsack())[0].model, -math.inf, 15)
    assert judged(row("infeasible"), known, [row("optimal", 19, 19)]).correct is False


def test_an_earlier_export_with_an_unbounded_integer_still_opens(tmp_path):
    columns = "COLUMNS\n x cost -1 cap 1\nRHS\n RHS cap 5.5\n"
    bounds = "BOUNDS\n LI BOUND x -10E20\n UI BOUND x 10E20\nENDATA\n"
    (path := tmp_path / "a.mps").write_text(f"NAME a\nROWS\n N cost\n L cap\n{columns}{bounds}")
    assert to.benchmark([path], ["highs"]).objective.tolist() == [-5]
