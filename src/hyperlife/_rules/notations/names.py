"""The rules that are known by name."""

from typing import NamedTuple


class Named(NamedTuple):
    name: str
    text: str
    description: str
    aliases: tuple[str, ...] = ()


_WIREWORLD = """@RULE WireWorld
Brian Silverman, 1987. State 1 is an electron's head, 2 its tail and 3 a wire.

@TABLE
n_states:4
neighborhood:Moore
symmetries:permute
{variables}
1,a0,a1,a2,a3,a4,a5,a6,a7,2
2,a0,a1,a2,a3,a4,a5,a6,a7,3
3,1,a1,b2,b3,b4,b5,b6,b7,1

@COLORS
1 40 110 240
2 225 70 50
3 225 175 40
""".format(variables="\n".join(f"var a{n}={{0,1,2,3}}\nvar b{n}={{0,2,3}}" for n in range(8)))


NAMED = (
    Named("Life", "B3/S23", "Conway's own", ("Conway", "Conway's Life")),
    Named("HighLife", "B36/S23", "Life with a small replicator"),
    Named("DryLife", "B37/S23", "Life with a ship of its own"),
    Named("Pedestrian Life", "B38/S23", "Life with natural guns"),
    Named("Seeds", "B2/S", "Every cell dies at once, yet most patterns explode"),
    Named("Day & Night", "B3678/S34678", "Live and dead behave alike", ("Day and Night",)),
    Named("Life without Death", "B3/S012345678", "Grows blots and ladders"),
    Named("Maze", "B3/S12345", "Grows corridors"),
    Named("Mazectric", "B3/S1234", "Grows long, straight corridors"),
    Named("Morley", "B368/S245", "Slow ships of long periods", ("Move",)),
    Named("Replicator", "B1357/S1357", "Every pattern copies itself"),
    Named("Diamoeba", "B35678/S5678", "Diamonds with boiling edges"),
    Named("2x2", "B36/S125", "Blocks of 2x2 stay blocks"),
    Named("Anneal", "B4678/S35678", "A vote that smooths borders"),
    Named("Coagulations", "B378/S235678", "Grows for ever, and clots"),
    Named("Gnarl", "B1/S1", "One cell makes a fractal"),
    Named("AntiLife", "B0123478/S01234678", "Life in negative"),
    Named("tlife", "B3/S2-i34q", "Life, but the T-tetromino flies"),
    Named("Just Friends", "B2-a/S12", "Parents must not touch"),
    Named("Hex Life", "B2/S34H", "On hexagons"),
    Named("Brian's Brain", "/2/3", "Nearly everything moves"),
    Named("Star Wars", "345/2/4", "Forts and shots"),
    Named("Frogs", "12/34/3", "Hopping ships"),
    Named("Bosco", "R5,C0,M1,S34..58,B34..45,NM", "Round, hollow ships", ("Bosco's Rule", "Bugs")),
    Named("Majority", "R4,C0,M1,S41..81,B41..81,NM", "A vote among 81 cells"),
    Named("WireWorld", _WIREWORLD, "Electrons on wires"),
    Named("445", "4/4/5/M", "3-D: sparse, with ships"),
    Named("678", "6-8/6-8/3/M", "3-D: a spreading foam"),
    Named("Amoeba", "9-26/5-7,12-13,15/5/M", "3-D: a creeping blob"),
    Named("Architecture", "4-6/3/2/M", "3-D: grows beams"),
    Named("Builder", "2,6,9/4,6,8-9/10/M", "3-D: slow scaffolds", ("Builder 1",)),
    Named("Clouds", "13-26/13-14,17-19/2/M", "3-D: a dense soup clumps", ("Clouds 1",)),
    Named("Clouds 2", "12-26/13-14/2/M", "3-D: thicker clouds"),
    Named("Crystal Growth", "0-6/1,3/2/N", "3-D: one cell grows a crystal", ("Crystal Growth 1",)),
    Named("Crystal Growth 2", "1-2/1,3/5/N", "3-D: a hollow crystal"),
    Named("Pyroclastic", "4-7/6-8/10/M", "3-D: a boiling cloud"),
)
_IGNORED = str.maketrans("", "", "-_&'\u2019 \t")
_TEXTS = {
    name.lower().translate(_IGNORED): rule.text
    for rule in NAMED
    for name in (rule.name, *rule.aliases)
}


def named(text: str) -> str | None:
    """The text of the rule with this name, in any letter case and with any punctuation."""
    return _TEXTS.get(text.strip().lower().translate(_IGNORED))
