"""What the notations share."""

from typing import NamedTuple

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..counts import MAX_COUNT, runs_of
from ..transition import MAX_STATES, Transition


class ParsedRule(NamedTuple):
    transition: Transition
    text: str  # canonical
    is_spatial: bool = False  # it asks for three dimensions, unless told otherwise
    source: str | None = None  # a rule file's text
    # What a text means in different numbers of dimensions, if it is not one transition.
    forms: tuple[Transition, ...] = ()


def refusal(text: str, fault: str) -> BadValueError:
    return BadValueError(f"The rule {quoted(text)} {fault}.")


def remark(message: str) -> None:
    """Say how a doubtful text was read."""
    import logging

    logging.getLogger("hyperlife").warning("%s", message)


def checked(reading: ParsedRule, text: str) -> ParsedRule:
    if reading.transition.states > 2 and reading.transition.has_b0:
        raise refusal(text, "is not supported: a rule with ageing states cannot have B0")
    return reading


def state_count(number: str | None, text: str) -> int:
    if number and (len(number) > 3 or not 2 <= int(number) <= MAX_STATES):
        raise refusal(text, f"must have 2 to {MAX_STATES} states")
    return int(number or 2)


def listed(counts: str, text: str, dash: str = "..", most: int = MAX_COUNT) -> frozenset[int]:
    """Whole numbers and inclusive ranges, between commas."""
    items = counts.removesuffix(",").split(",") if counts else []
    found: set[int] = set()
    spans = []
    for item in items:
        low, is_range, high = item.partition(dash)
        high = high if is_range else low
        is_numbers = item.isascii() and low.isdigit() and high.isdigit() and len(item) < 200
        if not is_numbers or (first := int(low)) > (last := int(high)):
            raise refusal(
                text,
                f"holds {quoted(item)}, which is neither a count nor a rising range like 4{dash}6",
            )
        if last > most:
            raise refusal(text, f"has a count past the limit of {most:,}")
        if is_range:
            spans.append((first, last + 1))
        else:
            found.add(first)
    covered = 0
    for start, stop in sorted(spans):  # so that overlapping ranges are not gone through again
        found.update(range(max(start, covered), stop))
        covered = max(covered, stop)
    return frozenset(found)


def spell_list(counts: frozenset[int], dash: str = "..", shortest_range: int = 2) -> str:
    return ",".join(
        f"{run[0]}{dash}{run[-1]}" if len(run) >= shortest_range else ",".join(map(str, run))
        for run in runs_of(counts)
    )
