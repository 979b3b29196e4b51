"""Runs small patterns in machine code until they are proved to have settled."""
