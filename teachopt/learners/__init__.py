"""Teaching one named learner."""
