"""People's text, read with no knowledge of what it ought to say."""
