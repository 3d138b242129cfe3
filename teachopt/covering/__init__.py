"""Set cover: presolve, heuristics and bounds around the model. Rows are covered by columns."""
