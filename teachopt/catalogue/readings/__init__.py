"""From a solved model to the `Lesson` or `Dimension` that its point stands for."""
