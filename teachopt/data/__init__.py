"""Instances and results: validated once, immutable."""
