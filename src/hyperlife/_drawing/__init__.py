"""Pictures of cells.

A `Film` samples generations and lays each out as a `Scene`, `Captioner` adds the words, and
one of the `painters` paints it.
"""
