"""Cones and set covers, with the proof of each answer about them."""
