"""Pictures of cells.

A `Film` samples generations and lays each out as a `Scene`, which `raster` or `svg` then paints.
"""
