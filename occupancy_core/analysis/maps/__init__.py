"""The chance that each cell is occupied."""
