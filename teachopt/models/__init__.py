"""Arrays in, a Pyomo model out. Every model minimizes, and none is solved here."""
