"""The classic patterns that can be named in place of a file."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .._document import Document


class Classic(NamedTuple):
    name: str
    description: str
    credit: str  # who found it, and when
    picture: str  # rows between spaces, less their trailing dead cells


class Exhibit(NamedTuple):
    """A pattern under another rule, or on a board."""

    name: str
    description: str
    credit: str
    rule: str
    runs: str  # as in RLE, with `/` between planes
    dimensions: int = 2


_CONWAY = "John Conway, 1970"
_EARLY = "known since 1970"
_PULSAR_BARS, _PULSAR_POSTS = "..###...###", "#....#.#....#"
_PULSAR_HALF = [_PULSAR_BARS, ".", _PULSAR_POSTS, _PULSAR_POSTS, _PULSAR_POSTS, _PULSAR_BARS]

CLASSICS = (
    Classic("block", "The commonest still life", _EARLY, "## ##"),
    Classic("beehive", "A still life of six cells", _EARLY, ".##. #..# .##."),
    Classic("loaf", "A still life of seven cells", _EARLY, ".##. #..# .#.# ..#."),
    Classic("boat", "The only still life of five cells", _EARLY, "##. #.# .#."),
    Classic(
        "eater",
        "A still life that swallows gliders",
        "Bill Gosper's group, 1971",
        "## #.# ..# ..##",
    ),
    Classic("blinker", "The smallest oscillator, period 2", _CONWAY, "###"),
    Classic("toad", "An oscillator of period 2", "Simon Norton, 1970", ".### ###."),
    Classic("beacon", "Two blocks that flash, period 2", _CONWAY, "##.. ##.. ..## ..##"),
    Classic(
        "pulsar",
        "An oscillator of period 3",
        _CONWAY,
        " ".join([*_PULSAR_HALF, ".", *reversed(_PULSAR_HALF)]),
    ),
    Classic(
        "figure-eight",
        "An oscillator of period 8",
        "Simon Norton, 1970",
        "### ### ### ...### ...### ...###",
    ),
    Classic(
        "pentadecathlon", "An oscillator of period 15", _CONWAY, "..#....#.. ##.####.## ..#....#.."
    ),
    Classic(
        "glider", "Moves one cell diagonally in 4 generations", "Richard Guy, 1970", ".#. ..# ###"
    ),
    Classic(
        "lwss",
        "Lightweight spaceship, half a cell a generation",
        _CONWAY,
        "#..#. ....# #...# .####",
    ),
    Classic(
        "mwss",
        "Middleweight spaceship, half a cell a generation",
        _CONWAY,
        "..# #...# .....# #....# .#####",
    ),
    Classic(
        "hwss",
        "Heavyweight spaceship, half a cell a generation",
        _CONWAY,
        "..## #....# ......# #.....# .######",
    ),
    Classic(
        "copperhead",
        "A spaceship that moves one cell in 10 generations",
        "zdr, 2016",
        ".##..## ...## ...## #.#..#.# #......# . #......# .##..## ..#### . ...## ...##",
    ),
    Classic(
        "gosper-gun",
        "Fires a glider every 30 generations",
        "Bill Gosper, 1970",
        "........................#........... "
        "......................#.#........... "
        "............##......##............## "
        "...........#...#....##............## "
        "##........#.....#...##.............. "
        "##........#...#.##....#.#........... "
        "..........#.....#.......#........... "
        "...........#...#.................... "
        "............##......................",
    ),
    Classic(
        "infinite-growth",
        "Lays blocks for ever from a 5x5 box",
        "Paul Callahan, 1997",
        "###.# #.... ...## .##.# #.#.#",
    ),
    Classic("r-pentomino", "Settles at generation 1,103", _CONWAY, ".## ##. .#."),
    Classic("b-heptomino", "Settles at generation 148", _CONWAY, "#.## ### .#"),
    Classic("herschel", "Settles at generation 128", _CONWAY, "# ### #.# ..#"),
    Classic("diehard", "Vanishes at generation 130", "finder unknown", "......#. ## .#...###"),
    Classic("acorn", "Settles at generation 5,206", "Charles Corderman, 1971", ".# ...# ##..###"),
    Classic(
        "rabbits", "Settles at generation 17,331", "Andrew Trevorrow, 1986", "#...### ###..#. .#"
    ),
    Classic(
        "lidka",
        "Settles at generation 29,055",
        "Andrzej Okrasinski and David Bell, 2005",
        ".# #.# .# . . . . . . . ........# ......#.# .....##.# . ....###",
    ),
)
_SOUPS = "found in soups"
OTHERS = (
    Exhibit(
        "replicator", "HighLife: copies itself in 12 generations", "Nathan Thompson, 1994",
        "HighLife", "2b3o$bo2bo$o3bo$o2bo$3o!",
    ),
    Exhibit("t-ship", "tlife: moves one cell in 5 generations", _SOUPS, "tlife", "3o$bo!"),
    Exhibit(
        "brain-butterfly", "Brian's Brain: one cell diagonally in 4 generations", _SOUPS,
        "Brian's Brain", "B$A.A$.2B$2.A!",
    ),
    Exhibit(
        "star-wars-ship", "Star Wars: a cell a generation, period 2", _SOUPS,
        "Star Wars", "2.2A$2.2B$.A2C$.B$ACA$B.B$CAC2$.C!",
    ),
    Exhibit(
        "bosco", "Larger than Life: an oscillator of period 166", "Kellie Evans",
        "Bosco", "6bo$4b5o$2b5ob2o$b5o3b2o$b4o5bo$4o5b3o$b4o3b3o$b5ob4o$2b8o$3b7o$4b5o!",
    ),
    Exhibit(
        "bug", "Larger than Life: moves 8 cells in 12 generations", _SOUPS,
        "Bosco", "5bo$3b5o$2b2o3b2o$b2o5b2o$4o3b4o$4o3b4o$b3o3b3o$b9o$b9o$2b7o$3b5o!",
    ),
    Exhibit(
        "wireworld-clock", "WireWorld: sends an electron every 8 generations", "a loop of wire",
        "WireWorld", ".BAC$C3.20C$.3C!",
    ),
    Exhibit("rule-30", "Wolfram's chaotic triangle, a row a generation", "one cell", "W30", "o!"),
    Exhibit(
        "klein-glider", "Comes round a Klein bottle mirrored", "a glider",
        "B3/S23:K16*,16", "bo$2bo$3o!",
    ),
    Exhibit(
        "glider-4555", "3-D: one cell diagonally in 4 generations", "Carter Bays, 1987",
        "4555", "b2o$b2o/o2bo$o2bo/$b2o!", 3,
    ),
    Exhibit(
        "glider-5766", "3-D: Life's glider, two layers thick", "Carter Bays, 1987",
        "5766", "bo$2bo$3o/bo$2bo$3o!", 3,
    ),
    Exhibit(
        "ship-445", "3-D: a cell a generation, with an ageing tail", _SOUPS,
        "445", "$2A$2A/2A$2B$2B$2A/2B$2C$2C$2B/2C$2D$2D$2C/2D3$2D!", 3,
    ),
    Exhibit("crystal", "3-D: grows a lacy octahedron", "one cell", "Crystal Growth", "o!", 3),
)  # fmt: skip
BUILT_INS: tuple[Classic | Exhibit, ...] = (*CLASSICS, *OTHERS)


def classic(name: str) -> Classic | None:
    """The pattern of this name, if it is one of Life's on the plane."""
    return found if isinstance(found := _named(name), Classic) else None


def find(name: str) -> "Document | None":
    if (found := _named(name)) is None:
        return None
    if isinstance(found, Classic):
        from .._document import Document
        from .rows import cells_of

        rows = found.picture.split()
        document = Document(cells_of(rows, "#"), extent=(max(map(len, rows)), len(rows)))
    else:
        from .golly import rle

        sizes = "".join(f"{axis} = 1, " for axis in "xyz"[: found.dimensions])
        document = rle.read(f"{sizes}rule = {found.rule}\n{found.runs}", found.name)
    comment = f"{found.description} ({found.credit})."
    return replace(document, name=found.name, comments=(comment,), format="built-in")


def _named(name: str) -> Classic | Exhibit | None:
    """In any letter case, and with any of `-`, `_` or a space."""
    wanted = name.strip().lower().replace("_", "-").replace(" ", "-") if len(name) < 40 else ""
    return next((each for each in BUILT_INS if each.name == wanted), None)
