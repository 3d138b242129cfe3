import pyomo.environ as pyo
import pytest

from teachopt.bench import race
from teachopt.bench.isolation import Failure, solve_once
from teachopt.core.errors import InputError
from tests.bench import stand_ins


@pytest.fixture(autouse=True)
def _stand_ins_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stand_ins.register()
    yield
    for name in stand_ins.PLUGINS:
        pyo.SolverFactory.unregister(name)


@pytest.fixture
def triangle(tmp_path):
    """A triangle's vertex cover, which takes two of the three corners."""
    (tmp_path / "triangle.lp").write_text(
        "min\n cost: a + b + c\nst\n a + b >= 1\n b + c >= 1\n a + c >= 1\nbinary\n a b c\nend\n"
    )
    return "triangle.lp"


@pytest.fixture
def solved_here(monkeypatch):
    """Spare each run the start of a process. Lists the solvers as they are run."""
    names = []

    def solve(task):
        names.append(task.solver.name)
        try:
            return solve_once(task.arrays, task.solver, task.time_limit, task.seed, list), 0
        except InputError as error:
            return Failure("unsupported", str(error)), 0

    monkeypatch.setattr(race, "in_own_process", solve)
    return names
