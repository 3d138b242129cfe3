"""Arrays in, a Pyomo model out. All but `shattered_set` minimize, and none is solved here."""
