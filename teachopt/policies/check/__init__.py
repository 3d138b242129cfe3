"""The claims of a `Lesson`, and the parts of an instance on which they are checked."""
