"""A report to table at a meeting, and the settings file that reproduces it."""
