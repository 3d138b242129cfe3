"""What every lesson is made of: its instance, its question, and the `Lesson` itself."""
