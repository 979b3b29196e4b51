"""Checking what students print, one at a time and for a whole class."""
