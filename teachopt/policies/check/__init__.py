"""Checks of anyone's lesson, from the definitions. They share no code with presolve."""
