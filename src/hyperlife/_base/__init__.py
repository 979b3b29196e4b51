"""The ground: errors, text, clock, files, memory and signals."""
