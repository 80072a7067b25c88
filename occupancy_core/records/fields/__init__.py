"""Columns of text to species, dates, places and the rest. Each distinct value is read once."""
