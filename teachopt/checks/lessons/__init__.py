"""The claims of a `Lesson`, a module for each kind."""
