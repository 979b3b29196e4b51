"""Random rules of every family that has a stencil."""

from hyperlife._rules.counts import Counts
from hyperlife._rules.lookup import CENTRE, Lookup, class_of
from hyperlife._rules.marked import marked
from hyperlife._rules.neighbourhood import Neighbourhood

FAMILIES = [
    *(("Moore", d) for d in (1, 2, 3, 4, 5)),
    *(("von Neumann", d) for d in (1, 2, 3, 4, 6)),
    *(
        (shape, 2)
        for shape in ("hexagonal", "tripod", "MAP", "isotropic", "History", "MAP History")
    ),
    *((shape, 3) for shape in ("edge", "corner", "hexahedral")),
]


def random_transition(chance, family, dimensions, states=2, b0=True):
    if family.endswith("History"):
        base = family.removesuffix("History").strip() or chance.choice(["Moore", "hexagonal"])
        return marked(random_transition(chance, base, 2, b0=False), "History")
    if family == "isotropic":
        fates = {(0, "0"): b0 and chance.random() < 0.4}
        keys = [(block & CENTRE, class_of(block)) for block in range(512)]
        table = [fates.setdefault(key, chance.random() < 0.4) for key in keys]
        return Lookup(table=bytes(table), states=states)
    if family == "MAP":
        table = [chance.random() < 0.4 and (b0 or block > 0) for block in range(512)]
        return Lookup(table=bytes(table), states=states)
    around = Neighbourhood(family)
    counts = range(around.extremes(dimensions)[1] + 1)
    birth, survival = (frozenset(n for n in counts if chance.random() < 0.4) for _ in "bs")
    birth = birth if b0 else birth - {0}
    return Counts(birth=birth, survival=survival, states=states, neighbourhood=around)
