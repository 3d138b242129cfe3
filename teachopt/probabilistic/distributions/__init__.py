"""Probabilistic learners, each defined by its joint distribution p(c, w)."""
