"""Simulated counties and simulated survey data, each with its truth."""
