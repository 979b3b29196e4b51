"""Pictures of cells.

A `Film` samples generations and lays each out as a `Scene`, `Captioner` adds the words, and
`raster`, `svg` or `pdf` paints it.
"""
