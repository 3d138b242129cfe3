"""Choosing what to show, once the extreme rays are known."""
