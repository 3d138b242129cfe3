"""The public functions that serve several subjects. They pass each call to its subject."""
