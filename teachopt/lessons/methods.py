"""The ways of teaching a policy, by name."""

METHODS = ("exact", "greedy", "random", "all")
NAMED_METHODS = ("exact", "search")
"""What a named learner's lesson reports. The learner decides which."""
MODELLED_LEARNERS = ("max-margin", "nearest-neighbor")
ON_CONFLICT = ("error", "drop")
SCORINGS = ("accuracy", "balanced_accuracy")
