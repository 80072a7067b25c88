"""One script for each question that a user asks."""
