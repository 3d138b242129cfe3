"""A record for each measure and each formulation, and the functions that go by them."""
