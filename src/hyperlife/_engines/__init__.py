"""The engines, which only advance cells, and the choice among them."""
