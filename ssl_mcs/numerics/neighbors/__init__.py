"""Searches for near neighbours, exact and approximate."""
