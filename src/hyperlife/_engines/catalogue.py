"""The engines by name: what each can run, and how it is made. Each is imported when needed."""

from importlib import import_module
from types import ModuleType

from .._cells import MAX_LISTED, Cells
from .._clock import loading
from .._errors import BadValueError
from .._kernels import readiness
from .._kernels.layout import dense_kernel
from .._space import Space, lengths
from .._text import quoted
from .base import Engine, Settings

_CLASSES = {
    "sparse": "SparseEngine",
    "dense": "DenseEngine",
    "tiles": "TileEngine",
    "hashlife": "HashLifeEngine",
    "symmetric": "SymmetricEngine",
}
ENGINE_NAMES = ("auto", *_CLASSES)

_MOST_DENSE_DIMENSIONS = 32
# Tile positions have 32 bits, and HashLife recurses once a level.
_WIDEST = {"tiles": 32, "hashlife": 4096}


def check_engine(name: str, cells: Cells, space: Space) -> None:
    if name not in ENGINE_NAMES:
        raise BadValueError(f"The engines are {', '.join(ENGINE_NAMES)}, not {quoted(str(name))}.")
    if reason := obstacle(name, cells, space):
        raise BadValueError(f"The {name} engine runs only {reason}. Use auto.")


def obstacle(name: str, cells: Cells, space: Space) -> str | None:
    """What the engine needs and these cells lack, memory aside."""
    if name == "dense" and space.dimensions > _MOST_DENSE_DIMENSIONS:
        return f"up to {_MOST_DENSE_DIMENSIONS} dimensions"
    if name in _WIDEST:
        if space != Space(2):
            return "the infinite 2-D plane"
        if cells.bounds and max(lengths(cells.bounds)) > 2 ** _WIDEST[name]:
            return f"patterns up to 2^{_WIDEST[name]} cells across"
    if name in ("sparse", "tiles") and cells.is_tree and cells.population > MAX_LISTED:
        return "trees of up to 10^8 cells"
    if name == "symmetric" and not _module(name).applies(cells, space):
        return "a compact, flat pattern on infinite space with added axes"
    return None


def loading_price(name: str, settings: Settings) -> float:
    """About how many seconds it would take to get the engine's kernels."""
    if name == "sparse":
        return 0.0
    if name == "dense":
        name = dense_kernel(settings.space.dimensions)
    with loading():
        return readiness(name, settings.rule).value


def make_engine(name: str, cells: Cells, settings: Settings) -> Engine:
    engine: Engine = getattr(_module(name), _CLASSES[name])(cells, settings)
    return engine


def _module(name: str) -> ModuleType:
    with loading():
        return import_module(f".{name}", __package__)
