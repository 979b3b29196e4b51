"""What the tests of file formats share."""

import gzip
import io

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hyperlife import Pattern, Universe
from hyperlife._formats import reading, writing

GLIDER = Pattern([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])

# For each format that can be written: a suffix that finds it again, and options that it can hold.
WRITABLE = {
    "picture": (".txt", {}),
    "printout": (".txt", {"dimensions": 3, "rule": "B36/S23"}),
    "board": (".txt", {"size": (5, 4)}),
    "rle": (".rle", {"size": (5, 4), "edges": "wrap", "rule": "B36/S23"}),
    "cells": (".cells", {}),
    "life105": (".lif", {"rule": "B36/S23"}),
    "life106": (".lif", {}),
    "rle3": (".rle3", {"size": (5, 5, 5), "edges": "wrap", "rule": "B6/S5,6,17"}),
    "ndrle": (".rle", {"dimensions": 5, "rule": "B26,/S2,3"}),
    "csv": (".csv", {"dimensions": 7}),
    "json": (".json", {"size": (5, 4, 3), "edges": "wrap", "rule": "B03/S23"}),
    "npy": (".npy", {"dimensions": 3}),
    "macrocell": (".mc", {"size": (5, 4), "rule": "B36/S23"}),
    "hyperlife": (".hyperlife", {"size": (5, 4, 3), "edges": "wrap", "rule": "B03/S23"}),
}


def gzipped(data):
    """The same bytes on every run: gzip would stamp them with the time."""
    return gzip.compress(data, mtime=0)


def read(content, name="file", format=None, **options):
    """The universe in a file with this content and name."""
    data = content.encode() if isinstance(content, str) else content
    return Universe(reading.read_stream(io.BytesIO(data), name, format), **options)


def written(universe, format):
    stream = io.BytesIO()
    writing.write_stream(universe._inside.document(), stream, format)
    return stream.getvalue()


def settings_of(universe):
    return universe.dimensions, universe.rule, universe.edges, universe.size


def npy_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def png_bytes(pixels, mode=None, **chunks):
    image = Image.fromarray(pixels)
    info = PngInfo()
    for key, value in chunks.items():
        info.add_text(key, value)
    stream = io.BytesIO()
    (image.convert(mode) if mode else image).save(stream, "PNG", pnginfo=info)
    return stream.getvalue()


def black_on_white(pattern):
    return 255 * (1 - pattern.to_array())
