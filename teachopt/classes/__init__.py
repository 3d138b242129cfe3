"""Concept classes, and their teaching dimensions."""
