"""Files for 3-D programs, which are written and not read."""
