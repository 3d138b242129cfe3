"""Racing solvers on the same models."""
