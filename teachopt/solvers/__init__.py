"""The one gateway to solvers, the checks of their answers, and export."""
