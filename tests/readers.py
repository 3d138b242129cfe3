"""The optimum of an LP or MPS file, according to each solver's own reader."""

import re
import subprocess

import highspy


def optimum(path, solver):
    return {"highs": _highs, "glpk": _glpk, "cbc": _cbc, "scip": _scip}[solver](str(path))


def _highs(path):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    assert highs.readModel(path) != highspy.HighsStatus.kError
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getObjectiveValue()


def _glpk(path):
    flag = "--lp" if path.endswith(".lp") else "--freemps"
    subprocess.run(["glpsol", flag, path, "-o", f"{path}.out"], check=True, capture_output=True)
    with open(f"{path}.out") as stream:
        return float(re.search(r"OPTIMAL\nObjective: .* = (\S+)", stream.read())[1])


def _cbc(path):
    done = subprocess.run(["cbc", path, "solve", "solu", f"{path}.out"], capture_output=True)
    assert b"###" not in done.stdout
    with open(f"{path}.out") as stream:
        return float(re.match(r"Optimal - objective value (\S+)", stream.read())[1])


def _scip(path):
    import pyscipopt

    model = pyscipopt.Model()
    model.hideOutput()
    model.readProblem(path)
    model.optimize()
    assert model.getStatus() == "optimal"
    return model.getObjVal()
