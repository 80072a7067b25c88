"""Where next season's effort should go."""
