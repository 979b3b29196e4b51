"""The formats of Golly and its relatives."""
