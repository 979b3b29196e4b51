"""The exercise's printout of layers."""
