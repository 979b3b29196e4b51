"""A random rule of each family, as text for hyperlife and as a naive model; and random surfaces."""

from base64 import b64encode
from functools import cache, partial
from itertools import permutations, product

from naive import Model

RANGED_SHAPES = {
    "M": lambda r, x, y: True,
    "N": lambda r, x, y: abs(x) + abs(y) <= r,
    "C": lambda r, x, y: x * x + y * y <= r * r + r,
    "2": lambda r, x, y: x * x + y * y <= r * r,
    "+": lambda r, x, y: x * y == 0,
    "X": lambda r, x, y: x * x == y * y,
    "*": lambda r, x, y: x * y * (x * x - y * y) == 0,
    "#": lambda r, x, y: 1 in (x * x, y * y),
    "B": lambda r, x, y: (x + y) % 2 == 1,
    "D": lambda r, x, y: (x + y) % 2 == 0,
    "H": lambda r, x, y: abs(x - y) <= r,
    "A": lambda r, x, y: x * y * (x - y) == 0,
    "3": lambda r, x, y: (x == 0 > y) or (y == 0 > x) or (x == y > 0),
}
SOLID_SHAPES = {
    "E": lambda at: sorted(map(abs, at)) == [0, 1, 1],
    "C": lambda at: 0 not in at,
    "H": lambda at: sorted(at) in ([-1, 0, 0], [0, 0, 1], [-1, 0, 1]),
}


def block(dimensions, reach=1):
    """In reading order, less the centre."""
    return [at[::-1] for at in product(range(-reach, reach + 1), repeat=dimensions) if any(at)]


def ageing(lives, states):
    def fate(state, around):
        if state <= 1 and lives(state, [other == 1 for other in around]):
            return 1
        return (state + 1) % states if state else 0

    return fate


def counting(chance, spelling, offsets, states, b0=False, weights=None):
    weights = weights or [1] * len(offsets)
    counts = range(min(sum(w for w in weights if w > 0), 26) + 1)
    birth = sorted({n for n in counts[1:] if chance.random() < 0.4} | ({0} if b0 else set()))
    survival = [n for n in counts if chance.random() < 0.45]

    def lives(state, alive):
        count = sum(weight for weight, is_alive in zip(weights, alive, strict=True) if is_alive)
        return count in (survival if state else birth)

    b, s = (",".join(map(str, numbers)) for numbers in (birth, survival))
    return Model(spelling.format(b=b, s=s, n=states), states, offsets, ageing(lives, states))


def moore(chance, dimensions, states=2, b0=False):
    return counting(chance, "{s}/{b}/{n}/M", block(dimensions), states, b0)


def von_neumann(chance, dimensions, states=2, b0=False):
    offsets = [at for at in block(dimensions) if sum(map(abs, at)) == 1]
    return counting(chance, "{s}/{b}/{n}/N", offsets, states, b0)


def hexagonal(chance, states=2, b0=False):
    offsets = [(x, y) for x, y in block(2) if x != -y]
    return counting(chance, "B{b}/S{s}" + "/{n}" * (states > 2) + "H", offsets, states, b0)


def solid(chance):
    letter = chance.choice(list(SOLID_SHAPES))
    return counting(chance, "3D{s}/{b}" + letter, list(filter(SOLID_SHAPES[letter], block(3))), 2)


def ranged(chance, states=2, b0=False):
    reach, letter = chance.randint(1, 3), chance.choice([*RANGED_SHAPES, "W"])
    start = f"R{reach},C{{n}},S{{s}},B{{b}},N{letter}"
    if letter != "W":
        offsets = [at for at in block(2, reach) if RANGED_SHAPES[letter](reach, *at)]
        return counting(chance, start, offsets, states, b0)
    weights = [chance.choice([0, 1, 1, 2, 5, -1]) for _ in block(2, reach)]
    digits = [f"{8 - weight if weight < 0 else weight:x}" for weight in weights]
    digits.insert(len(digits) // 2, "0")
    return counting(chance, start + "".join(digits), block(2, reach), states, b0, weights)


def mapped(chance, states=2, b0=False):
    table = [b0, *(chance.random() < 0.35 for _ in range(511))]
    packed = int("".join("01"[entry] for entry in table), 2).to_bytes(64)

    def lives(state, alive):
        return table[int("".join("01"[bit] for bit in [*alive[:4], state, *alive[4:]]), 2)]

    text = "MAP" + b64encode(packed).decode() + f"/{states}" * (states > 2)
    return Model(text, states, block(2), ageing(lives, states))


def wolfram(chance):
    number = 2 * chance.randrange(128)

    def fate(state, around):
        return state or number >> 4 * around[0] + 2 * around[1] + around[2] & 1

    return Model(f"W{number}", 2, block(2), fate)


def history(chance):
    base = chance.choice([hexagonal, mapped])(chance)

    def fate(state, around):
        lives = base.fate(state % 2, [other % 2 for other in around])
        lives = lives and not (state % 2 and 6 in around)
        return ((0, 2, 2, 4, 4, 4, 6), (1, 1, 1, 3, 3, 5, 6))[lives][state]

    return Model(base.text + "History", 7, base.offsets, fate)


def table(chance):
    states, symmetry = chance.randint(2, 5), chance.choice(["none", "rotate4", "permute"])
    rows = [
        [chance.choice([0, 0, *range(states), None]) for _ in range(5)] + [chance.randrange(states)]
        for _ in range(25)
    ]
    rows.insert(0, [0] * 6)
    lines = ["@RULE Random", "@TABLE", f"n_states:{states}", "neighborhood:vonNeumann"]
    lines += [f"symmetries:{symmetry}", *(f"var v{n}={set(range(states))}" for n in range(5))]
    lines += [",".join(f"v{n}" if s is None else str(s) for n, s in enumerate(r)) for r in rows]
    orders = {
        "none": [(0, 1, 2, 3)],
        "rotate4": [(0, 1, 2, 3), (1, 2, 3, 0), (2, 3, 0, 1), (3, 0, 1, 2)],
        "permute": list(permutations(range(4))),
    }[symmetry]

    @cache
    def fate(*cells):
        for *wanted, after in rows:
            for order in orders:
                turned = (cells[0], *(cells[1 + n] for n in order))
                if all(want in (None, state) for want, state in zip(wanted, turned, strict=True)):
                    return after
        return cells[0]

    offsets = [(0, -1), (1, 0), (0, 1), (-1, 0)]
    return Model("\n".join(lines), states, offsets, lambda state, around: fate(state, *around))


# Each family's name, its dimensions, and what makes one.
FAMILIES = {
    **{f"Moore {d}-D": (d, partial(moore, dimensions=d)) for d in (1, 2, 3, 4)},
    **{f"von Neumann {d}-D": (d, partial(von_neumann, dimensions=d)) for d in (1, 2, 3, 4)},
    **{f"Generations {d}-D": (d, partial(moore, dimensions=d, states=4)) for d in (1, 2, 3)},
    "von Neumann Generations 4-D": (4, partial(von_neumann, dimensions=4, states=3)),
    **{f"B0 {d}-D": (d, partial(moore, dimensions=d, b0=True)) for d in (1, 2, 3)},
    "hexagonal": (2, hexagonal),
    "hexagonal B0": (2, partial(hexagonal, b0=True)),
    "3-D shapes": (3, solid),
    "Larger than Life": (2, ranged),
    "Larger than Life with ageing": (2, partial(ranged, states=5)),
    "Larger than Life B0": (2, partial(ranged, b0=True)),
    "MAP": (2, mapped),
    "MAP with ageing": (2, partial(mapped, states=3)),
    "MAP B0": (2, partial(mapped, b0=True)),
    "Wolfram": (2, wolfram),
    "History": (2, history),
    "table": (2, table),
}
SURFACES = ("infinite", "dead", "wrap", "strip", "tube", "shifted", "klein", "cross", "sphere")


def surface(chance, kind, dimensions):
    """A size, its edges, its seam, and the suffix that says it all in 2-D, if it needs one."""
    size = [chance.randint(1, (20, 11, 5, 3)[dimensions - 1]) for _ in range(dimensions)]
    axis, twist, shift, suffix = chance.randrange(2), 1, [0, 0], ""
    if kind == "infinite":
        size = [None] * dimensions
    elif kind in ("strip", "tube"):
        size[chance.randrange(dimensions)] = None
    elif kind == "sphere":
        size[1] = size[0]
    elif kind in ("shifted", "klein") and dimensions == 2:
        if kind == "klein":
            twist, shift[axis] = axis, chance.randrange(2) * (size[axis] % 2 == 0)
        else:
            shift[axis] = chance.randrange(1 - size[axis], size[axis])
        sides = list(map(str, size))
        sides[axis] += "*" * (kind == "klein") + f"{shift[axis]:+}"
        suffix = f":{'K' if kind == 'klein' else 'T'}{sides[0]},{sides[1]}"
    edges = {"strip": "dead", "tube": "wrap", "shifted": "wrap"}.get(kind, kind)
    return tuple(size), edges, (twist, tuple(shift)), suffix
