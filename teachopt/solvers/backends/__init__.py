"""The interface to each solver."""
