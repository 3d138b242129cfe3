"""Arrays in, a Pyomo model out. No model is solved here."""
