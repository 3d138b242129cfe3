"""CBC's points in full precision. Its text file, which Pyomo reads, has eight digits."""

from pathlib import Path

import numpy as np
from pyomo.common.collections import Bunch
from pyomo.common.tempfiles import TempfileManager
from pyomo.opt import SolverResults
from pyomo.solvers.plugins.solvers.CBCplugin import CBCSHELL

from teachopt.core.matrices import Floats

# The binary file has these, then two doubles a row, the columns' values, and their reduced costs.
_HEADER = np.dtype([("rows", np.intc), ("columns", np.intc), ("objective", float)])
_PRINTING_ERROR = 1e-7


class FullPrecisionCbc(CBCSHELL):  # type: ignore[misc]
    """Pyomo's interface, which also has CBC save its solution in binary."""

    def create_command_line(self, executable: str, problem_files: list[str]) -> Bunch:
        command = super().create_command_line(executable, problem_files)
        self._binary_file = Path(TempfileManager.create_tempfile(suffix=".cbc.bin"))
        command.cmd += ["-saveSolution", str(self._binary_file)]
        return command

    def process_soln_file(self, results: SolverResults) -> None:
        super().process_soln_file(results)
        if not results.solution:
            return
        # The text file names the columns, in their order.
        entries = list(results.solution(0).variable.values())
        printed = np.array([entry["Value"] for entry in entries], dtype=float)
        saved = _column_values(self._binary_file.read_bytes())
        if len(saved) == len(printed) and np.allclose(
            saved, printed, rtol=_PRINTING_ERROR, atol=_PRINTING_ERROR
        ):
            for entry, value in zip(entries, saved.tolist(), strict=True):
                entry["Value"] = value


def _column_values(content: bytes) -> Floats:
    if len(content) < _HEADER.itemsize:
        return np.zeros(0)
    header = np.frombuffer(content, _HEADER, count=1)[0]
    doubles = np.frombuffer(content, float, offset=_HEADER.itemsize)
    first = 2 * int(header["rows"])
    return doubles[first : first + int(header["columns"])]
