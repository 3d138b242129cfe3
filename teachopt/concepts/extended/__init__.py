"""The extended teaching dimension (Hegedűs, 1995)."""
