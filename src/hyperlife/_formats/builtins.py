"""The classic patterns that can be named in place of a file."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .._document import Document


class Classic(NamedTuple):
    name: str
    description: str
    credit: str  # who found it, and when
    picture: str  # rows between spaces, less their trailing dead cells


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


def classic(name: str) -> Classic | None:
    """The classic of this name, in any letter case and with any of `-`, `_` or a space."""
    wanted = name.strip().lower().replace("_", "-").replace(" ", "-") if len(name) < 40 else ""
    return next((each for each in CLASSICS if each.name == wanted), None)


def find(name: str) -> "Document | None":
    if (found := classic(name)) is None:
        return None
    from .._document import Document
    from .parsing.rows import cells_of

    rows = found.picture.split()
    return Document(
        cells_of(rows, "#"),
        extent=(max(map(len, rows)), len(rows)),
        name=found.name,
        comments=(f"{found.description} ({found.credit}).",),
        format="built-in",
    )
