"""Formats that are not text, our own among them."""
