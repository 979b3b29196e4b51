"""What the public names stand for: universes, patterns, and the calls that run them."""
