"""Small Life-like patterns, stepped with no set-up."""
