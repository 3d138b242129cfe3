"""The smallest witnesses for one given learner."""
