"""The teaching dimensions of a finite concept class."""
