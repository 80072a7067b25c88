"""Occupancy over the years."""
