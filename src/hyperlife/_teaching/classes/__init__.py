"""Class sets: an input for each student, a key, and marks for what they hand in."""
