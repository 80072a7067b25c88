"""Table in, Altair chart out: used by pages, reports and notebooks."""
