"""The timed Life challenge: its wire format, a player and a server."""
