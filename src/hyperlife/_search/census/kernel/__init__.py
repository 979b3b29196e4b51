"""The census's compiled loops."""
