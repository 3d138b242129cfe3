"""Teaching linear behavior-cloning learners: extreme rays, then set cover."""
