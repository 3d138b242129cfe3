"""The extreme rays of a cone, and the proof of each answer about it."""
