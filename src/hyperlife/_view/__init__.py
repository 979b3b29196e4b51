"""Universes in motion: animations, the terminal and the browser."""
