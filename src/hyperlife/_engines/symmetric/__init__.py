"""The symmetric engine: flat seeds on infinite space, one plane for each orbit of layers.

`_cells.symmetric` defines the words, and docs/high-dimensions.md explains the method.
"""

from .engine import SymmetricEngine
from .seed import applies

__all__ = ["SymmetricEngine", "applies"]
