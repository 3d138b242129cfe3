"""Checks of anyone's teacher, from the definitions. They share no code with the algorithms."""
