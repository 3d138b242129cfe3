"""Checks of anyone's answer, from the definitions. They share no code with presolve."""
