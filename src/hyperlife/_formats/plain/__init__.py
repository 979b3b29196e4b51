"""Pictures, printouts, tables and codes in plain text."""
