"""Pictures, tables and codes in plain text."""
