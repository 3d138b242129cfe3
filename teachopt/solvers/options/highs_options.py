"""A HiGHS object with our settings and the user's."""

import highspy

from teachopt.core.errors import InputError
from teachopt.solvers.solver import Solver


def configured(solver: Solver, seed: int) -> highspy.Highs:
    """A fresh HiGHS with our settings, then the user's."""
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", solver.verbose)
    options = {
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        "small_matrix_value": 1e-12,
        "random_seed": seed % 2**31,
        **(solver.options or {}),
    }
    for name, value in options.items():
        try:
            accepted = highs.setOptionValue(name, value) == highspy.HighsStatus.kOk
        except TypeError:
            accepted = False
        if not accepted:
            raise InputError(f"HiGHS does not accept the option {name}={value!r}")
    return highs
