"""The recommended estimate for one species and year, and how far to trust it."""
