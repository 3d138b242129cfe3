"""Judging a lesson: why each demonstration is there, and how learners fare."""
