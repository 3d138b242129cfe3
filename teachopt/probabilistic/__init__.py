"""Probabilistic teaching (Ferri, Hernández-Orallo and Telle, 2022)."""
