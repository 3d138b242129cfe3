"""The model of a search over classes. `keep[c]` is 1 if the class has concept c of the cube."""
