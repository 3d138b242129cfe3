"""Named instances with known values, to race solvers on."""

from teachopt.library.entries import load, names

__all__ = ["load", "names"]
