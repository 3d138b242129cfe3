"""Deciding directions without a solver. Anything may propose; `certificates` decides."""
