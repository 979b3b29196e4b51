"""Reading and writing pattern files. Each format has a module and a row in `registry`.

Importing this package loads no NumPy: that comes with the first format's module.
"""

from .reading import read_file, read_named, read_stream, read_text
from .writing import (
    loss_notice,
    lost_in_place,
    output_format,
    save,
    to_text,
    write_file,
    write_stream,
)

__all__ = [
    "loss_notice",
    "lost_in_place",
    "output_format",
    "read_file",
    "read_named",
    "read_stream",
    "read_text",
    "save",
    "to_text",
    "write_file",
    "write_stream",
]
