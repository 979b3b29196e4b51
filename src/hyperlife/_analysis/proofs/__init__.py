"""Proves that a pattern has settled or grows for ever, and names its objects, with no kernel."""
