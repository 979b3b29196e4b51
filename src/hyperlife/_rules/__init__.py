"""`Rule`, and what the rest of the package asks about one.

Reading a notation needs no NumPy. `lookup`, `marked` and `tree` are imported when they are needed.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import count
from typing import SupportsIndex

from .._base.arguments import whole_number
from .._base.errors import BadValueError, logger
from .._base.text import brief, either, quoted
from .._space import Space, Surface, parse_surface, space_size
from . import notations
from .counts import MAX_COUNT
from .counts import Counts as Counts
from .counts import is_life_like as is_life_like
from .names import did_you_mean, is_rule_file, may_name_a_file
from .neighbourhood import HEXAGONAL as HEXAGONAL
from .neighbourhood import MOORE as MOORE
from .neighbourhood import VON_NEUMANN as VON_NEUMANN
from .neighbourhood import Neighbourhood as Neighbourhood
from .notations import ParsedRule, refusal
from .notations import with_commas as with_commas
from .transition import Explanation as Explanation
from .transition import Transition as Transition

_LONGEST_SHORT = 200  # characters


class UnknownRuleError(BadValueError):
    """Text in no notation, which may yet be the name of a rule file."""


class Rule:
    """A rule in any notation, such as `Rule("B3/S23")`, or by name, or as a rule file's text.

    Rules are equal when they mean the same, however they were written.
    """

    __module__ = "hyperlife"  # the name that a pickle holds
    __slots__ = ("_parsed",)

    def __init__(self, text: "str | Rule" = "B3/S23") -> None:
        if isinstance(text, Rule):
            self._parsed: ParsedRule = text._parsed
        elif isinstance(text, str):
            self._parsed = (_parse_short if len(text) <= _LONGEST_SHORT else _parse_long)(text)
        else:
            raise BadValueError(f"A rule is text such as 'B3/S23', not {type(text).__name__}.")

    @classmethod
    def _of(cls, parsed: ParsedRule) -> "Rule":
        rule = cls.__new__(cls)
        rule._parsed = parsed
        return rule

    @classmethod
    def from_counts(cls, birth: Iterable[int], survival: Iterable[int]) -> "Rule":
        """The two-state rule with these counts among all 3^d - 1 neighbours."""
        if not (isinstance(birth, Iterable) and isinstance(survival, Iterable)):
            raise BadValueError("Birth and survival are each a list of counts, like [2, 3].")
        counts = Counts(birth=_checked(birth), survival=_checked(survival))
        return cls._of(ParsedRule(counts, notations.spell(counts)))

    @classmethod
    def from_function(
        cls,
        function: Callable[[int, tuple[int, ...]], SupportsIndex],
        states: int = 2,
        neighbourhood: str = "moore",
        *,
        dimensions: int = 2,
    ) -> "Rule":
        """The rule whose next state is `function(cell, around)`, which is tabulated once.

        `around` holds the neighbours' states in reading order. `neighbourhood` is "moore",
        "von neumann" or "hexagonal". With `dimensions=1` the neighbours are left and right.
        """
        from .functions import spell_function

        return cls(spell_function(function, states, neighbourhood, dimensions))

    def to_text(self) -> str:
        """What `Rule` reads back: its notation, or the whole text of its rule file."""
        return source_of(self)

    @property
    def states(self) -> int:
        """How many states a cell can have, the dead one included."""
        return self._parsed.transition.states

    @property
    def birth(self) -> frozenset[int]:
        """The neighbour counts at which a dead cell comes alive."""
        return self._counts().birth

    @property
    def survival(self) -> frozenset[int]:
        """The neighbour counts at which a live cell stays alive."""
        return self._counts().survival

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rule):
            return NotImplemented
        return (self._meaning, surface_of(self)) == (other._meaning, surface_of(other))

    def __hash__(self) -> int:
        return hash(self._meaning)

    def __str__(self) -> str:
        return f"{self._parsed.text}{self._parsed.surface or ''}"

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

    def __getstate__(self) -> tuple[str, str, int | None]:
        suffix = str(self._parsed.surface or "").removeprefix(":")
        return source_of(self), suffix, transition_of(self).dimensions

    def __setstate__(self, state: tuple[str, str, int | None]) -> None:
        source, suffix, dimensions = state
        self._parsed = in_form(Rule(source), dimensions)._parsed._replace(surface=_surface(suffix))

    @property
    def _meaning(self) -> Transition:
        """The same, whichever form has been chosen."""
        return self._parsed.forms[0] if self._parsed.forms else self._parsed.transition

    def _counts(self) -> Counts:
        if not isinstance(transition := self._parsed.transition, Counts):
            raise refusal(str(self), f"has no birth and survival counts: it is {transition.family}")
        return transition


def transition_of(rule: Rule) -> Transition:
    return rule._parsed.transition


def surface_of(rule: Rule) -> Surface | None:
    """The board that the rule's suffix names."""
    return rule._parsed.surface


def source_of(rule: Rule) -> str:
    """Text that `Rule` reads back with no file: a rule file's whole text, or else `str(rule)`."""
    return rule._parsed.source or str(rule)


def is_table(rule: Rule) -> bool:
    """Whether it comes from a rule file."""
    return rule._parsed.source is not None


def is_spatial(rule: Rule) -> bool:
    """Whether its notation asks for three dimensions."""
    return rule._parsed.is_spatial


def is_linear(rule: Rule) -> bool:
    """Whether it is a rule of one dimension, though Golly may run it on the plane."""
    return any(form.dimensions == 1 for form in rule._parsed.forms)


def usual_dimensions(rule: Rule) -> int:
    """Where the rule runs when nothing else has a say."""
    return 1 if is_linear(rule) else 3 if is_spatial(rule) else 2


def in_form(rule: Rule, dimensions: int | None) -> Rule:
    """The rule as it is meant in so many dimensions. `W30` is not the same in 1-D and 2-D."""
    form = next((each for each in rule._parsed.forms if each.dimensions == dimensions), None)
    return Rule._of(rule._parsed._replace(transition=form)) if form else rule


def along_rows(rule: Rule) -> Rule:
    """A rule of one dimension, as the rule of the plane under which each row runs on its own."""
    from .lookup import spell_map

    table = transition_of(in_form(rule, 1)).block_table
    return Rule(spell_map(table)) if table else in_form(rule, 2)


def rule_from_file(text: str, origin: str, suffix: str = "", first_line: int = 1) -> Rule:
    """`origin` starts every message. `suffix` is a board, without its colon."""
    if not is_rule_file(text):
        raise BadValueError(f"{origin} is not a rule file: it has no @RULE line.")
    parsed = notations.read_file(text, origin, first_line)
    return Rule._of(parsed._replace(surface=_surface(suffix)))


def bare(rule: Rule, dimensions: int) -> Rule:
    """The rule with no suffix, and in a notation that does not ask for other dimensions."""
    rule = in_form(rule, dimensions)
    parsed = rule._parsed
    if parsed.is_spatial and dimensions < 3 and parsed.transition.dimensions is None:
        return Rule._of(ParsedRule(parsed.transition, notations.spell(rule._counts())))
    return Rule._of(parsed._replace(surface=None)) if parsed.surface else rule


def base_of(rule: Rule) -> Rule:
    """The two-state rule under a History, Super or Investigator one."""
    transition = transition_of(rule)
    text = rule._parsed.text.removesuffix(transition.marks)
    if transition_of(Rule(text)) != transition.unmarked:
        text += "/2"  # a hexagonal MAP's order depends on what follows it
    return Rule._of(Rule(text)._parsed._replace(surface=surface_of(rule)))


def with_live_cells_hint(error: BadValueError, rule: Rule) -> BadValueError:
    """For a refusal that a History or Super pattern may escape without its marks."""
    if not transition_of(rule).has_trails:
        return error
    base = quoted(str(base_of(rule)))
    return BadValueError(f"{error} For its live cells alone, give the rule {base}.")


def golly_spelling(rule: Rule, surface: Surface) -> str | None:
    """What Golly runs as this 2-D rule on this surface, if anything."""
    parsed = bare(rule, 2)._parsed
    if parsed.transition.dimensions == 1:
        return None
    if _is_ranged(parsed) and _ranged_surface(parsed, surface) != surface:
        return None
    return f"{parsed.text}{surface}"


def fewest_dimensions(rule: Rule) -> int:
    """Of a rule that is not tied to one number of them."""
    return next(dimensions for dimensions in count(1) if not _unreachable(rule, dimensions))


def _unreachable(rule: Rule, dimensions: int) -> int:
    """The rule's largest count if a cell has too few neighbours for it, or else 0."""
    transition = transition_of(rule)
    if not isinstance(transition, Counts) or transition.state_weights or _is_ranged(rule._parsed):
        return 0
    largest = max(transition.birth | transition.survival, default=0)
    # The plane's rules, Life among them, also run on a line.
    return largest if largest > transition.neighbourhood.extremes(max(dimensions, 2))[1] else 0


def check_rule(rule: Rule, space: Space) -> None:
    """Refuse a rule that has no meaning in this space. It must be `in_form` for it."""
    transition, dimensions = transition_of(rule), space.dimensions
    if transition.dimensions not in (None, dimensions):
        own = sorted({form.dimensions or 0 for form in (transition, *rule._parsed.forms)})
        fault = (
            f"runs in {either(map(str, own))} dimension{'s' * (own != [1])}, not in {dimensions}"
        )
        raise with_live_cells_hint(refusal(str(rule), f"{fault}: it is {transition.family}"), rule)
    if largest := _unreachable(rule, dimensions):
        raise BadValueError(
            f"The rule {quoted(str(rule))} counts {largest} neighbours, but a cell has only "
            f"{brief(transition.neighbourhood.extremes(dimensions)[1])} in {dimensions} dimensions."
        )
    has_background = transition.has_b0 and not space.board
    # Along a strip's walls, the background would differ from place to place for ever.
    if has_background and (space.edges == "dead" or not transition.inverted(0, 0, dimensions)):
        fault = f"has B0, and as {transition.family} in {dimensions} dimensions it cannot run"
        raise refusal(str(rule), f"{fault} on {space.name}. Give it a board")


def check_agreement(rule: Rule, surface: Surface, size: object, edges: str | None) -> None:
    """Refuse a caller's size or edges that are not those of the `surface` that the rule names."""
    other_size = size is not None and space_size(size)[:2] != surface.size
    if other_size or edges not in (None, surface.edges):
        raise BadValueError(
            f"The rule {quoted(str(rule))} names a board, and another "
            f"{'size is' if other_size else 'kind of edges is'} given too. Leave one out."
        )


def saturation(rule: Rule | Counts) -> int:
    """The block sum (neighbours plus the cell itself) from which on a cell is always dead."""
    return 1 + max([0, *rule.birth, *(count + 1 for count in rule.survival)])


def _checked(counts: Iterable[int]) -> frozenset[int]:
    found = frozenset(whole_number(count, "A neighbour count", least=0) for count in counts)
    if max(found, default=0) > MAX_COUNT:
        raise BadValueError(f"A neighbour count is past the limit of {MAX_COUNT:,}.")
    return found


def _parse(text: str) -> ParsedRule:
    if is_rule_file(text):
        return notations.read_file(text, "The rule file")
    name, _, suffix = text.partition(":")
    parsed = notations.read(name)
    if parsed is None:
        files = " Only `load` and the command look for rule files." * may_name_a_file(name)
        raise UnknownRuleError(
            f"The rule {quoted(text)} is not supported.{did_you_mean(name)} Write one like B3/S23, "
            f"or give a name that `hyperlife rules` lists, or a rule file's text.{files}"
        )
    if not (surface := _surface(suffix.strip())):
        return parsed
    if _is_ranged(parsed):
        golly = _ranged_surface(parsed, surface)
        if golly is None:
            raise refusal(text, "is not supported: Golly gives a range only a plain :P or :T board")
        if golly != surface:
            logger().warning(
                "The rule %s is read with the board %s, as Golly reads it.", quoted(text), golly
            )
        surface = golly
    return parsed._replace(surface=surface)


_parse_short = lru_cache(256)(_parse)
_parse_long = lru_cache(4)(_parse)  # a worker is sent the same rule file with every batch


def _surface(suffix: str) -> Surface | None:
    return surface if suffix and (surface := parse_surface(suffix)).size else None


def _is_ranged(parsed: ParsedRule) -> bool:
    return parsed.source is None and parsed.text[0] == "R"


def _ranged_surface(parsed: ParsedRule, surface: Surface) -> Surface | None:
    """What Golly's Larger than Life makes of a surface: no side is below twice the range."""
    if surface.size is None:
        return surface
    if Space(2, *surface).is_twisted:
        return None
    least = 2 * parsed.transition.neighbourhood.range
    return surface._replace(size=tuple(max(length or 0, least) for length in surface.size))


LIFE = Rule.from_counts([3], [2, 3])
