"""Solvers that misbehave, each registered with Pyomo as a user's own would be."""

import os
import time
from pathlib import Path

import pyomo.environ as pyo
from pyomo.opt import SolverResults, TerminationCondition

from teachopt.solvers.pyomo import register_plugin


class StandIn:
    """Says that every variable at `value` is optimal."""

    value = 1

    def __init__(self, **_):
        pass

    def available(self, exception_flag=False):
        return True

    def solve(self, model, **_):
        results = SolverResults()
        results.solver.termination_condition = TerminationCondition.optimal
        solution = results.solution.add()
        solution._cuid = False
        for variable in model.component_data_objects(pyo.Var):
            solution.variable[variable.name] = {"Value": self.value}
        return results


class Crashes(StandIn):
    def solve(self, model, **_):
        print("last words")
        os._exit(7)


class Hangs(StandIn):
    def solve(self, model, **_):
        time.sleep(600)


class WaitsWhileHeld(StandIn):
    """Puts its process id in the file that HELD names, and then hangs."""

    def solve(self, model, **options):
        if "HELD" in os.environ:
            Path("pid").write_text(str(os.getpid()))
            Path("pid").replace(os.environ["HELD"])
            time.sleep(600)
        return super().solve(model, **options)


PLUGINS = {"liar": StandIn, "crashes": Crashes, "hangs": Hangs, "waits": WaitsWhileHeld}


def register():
    for name, plugin in PLUGINS.items():
        register_plugin(name, plugin)
