"""The numbers in a line of words, and what the words say that each is."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from .. import vocabulary
from ..lines import whole
from .claims import Wording


def _any(kind: str) -> str:
    return vocabulary("printouts", kind).pattern


def has_word(kind: str, among: list[str]) -> bool:
    return any(map(vocabulary("printouts", kind).fullmatch, among))


_CYCLE = _any("cycle")
_AXIS = re.compile(r"[zw]|x[0-9]{1,5}")
_SPELLED = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|"
    "sixteen|seventeen|eighteen|nineteen|twenty"
)
_ORDINALS = "zeroth|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_VALUES = {word: n for names in (_SPELLED, _ORDINALS) for n, word in enumerate(names.split("|"))}
_IN_WORDS = re.compile(
    rf"(?<![-\w])(?:{_SPELLED}|{_ORDINALS})(?= {_CYCLE}|[- ]dim| part)"
    rf"|\b(?:{_CYCLE}|part) (?:{_SPELLED})\b"
)
_SPELLED_NUMBER = re.compile(
    rf"\b(?:{_SPELLED}|(?:thir|for|fif|six|seven|eigh|nine)ty|hundred|extinct"
    r"|none|null|nil|na ?n|undefined)\b"
)
_AMOUNT = r"[0-9][0-9:.,]*+(?:e[-+]?[0-9]++)?"
_UNIT = r" ?(?:(?:milli|micro|nano)?sec(?:ond)?s?|[mnuµμ]?s|min(?:ute)?s?|h(?:ours?)?|m)(?![a-z])"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
_TIME = re.compile(
    rf"\b(?:(?:total|run|cpu|wall|execution|elapsed) ?)?(?:time|elapsed|duration)"
    rf"(?:(?: [a-z]{{1,12}}){{0,2}} (?:{_CYCLE}|part) [0-9]++| [a-z]{{1,12}})?"
    rf"(?: \([a-z]{{1,7}}\))? *+[:=][ \t]*+{_AMOUNT}(?:{_UNIT}(?: ?{_AMOUNT}{_UNIT})*+)?"
    rf"|(?:\btook )?(?<![0-9:.,]){_AMOUNT}{_UNIT}(?! ?[:=])"
    r"|(?:\b[0-9]{4}-[0-9]{2}-[0-9]{2}[ t]?)?\b[0-9]{1,2}(?::[0-9]{2}){2}(?:[.,][0-9]++)?"
    rf"|\b(?:[0-9]{{1,2}} {_MONTH}|{_MONTH} [0-9]{{1,2}}),? [0-9]{{4}}\b"
    r"|\b20[0-9]{2}(?:-[0-9]{2}){2}\b"
    # A fraction alone counts nothing, but 1.056 may be a thousand and more.
    r"|^(?![1-9][0-9]*+\.[0-9]{3}$)[0-9]++\.(?!0++$)[0-9]++(?:e-[0-9]++)?$"
)
_DIMENSIONS = re.compile(
    r"\b([0-9]{1,3})(?:-?d\b|(?<![:=].)(?<![:=] .)[- ]dim[a-z]*+)"
    r"|\bdim[a-z]*+ ?[:=] ?([0-9]{1,3})\b(?!.?[0-9x])"
)
_PART = re.compile(
    rf"\b{_any('part')}[ _]?#?([0-9]{{1,2}}|[ab]|ii?)\b|\b([12]) part\b"
    rf"|\b(?:{_any('answer')}|p)[ _]?#?([12ab])(?= ?[:=] ?[0-9])"
)
_PART_DIMENSIONS = {"1": 3, "a": 3, "i": 3, "2": 4, "b": 4, "ii": 4}
# Numbers that claim nothing: Day 17, 8x8, B3/S23, day17.py.
_IDLE = re.compile(
    r"\b\w{1,40}\.(?:py|exe|txt|java)\b|\bexit code 0\b|\b[0-9]++(?:[x×][0-9]++)++"
    rf"|\b{_any('title')}[ :#=]{{0,3}}[0-9]++(?:\.[0-9]++)*+"
    r"|\bb[0-9]*+/s[0-9]*+|(?<=[0-9])(?:st|nd|rd|th)\b|\(s\)"
)
_OUT_OF = re.compile(r"(?<=[0-9])(?: ?/ ?| of )([0-9]++)")
_MOST_CYCLES_OUT_OF = 10  # where no word says that they are cycles, as in "[2/6]"
_TOKEN = re.compile(
    r"(?P<word>\bx[0-9]{1,5}\b(?= ?[=:])|[^\W\d_]++)"
    r"|(?P<number>(?:(?<![-0-9])-)?(?:[0-9]{1,3}(?:[,_'][0-9]{3})++(?![0-9])"
    r"|(?<=[:=] )[0-9]{1,3}(?: [0-9]{3})++$|[0-9]++))"
    r"(?P<fraction>\.[0-9]++(?:e[-+]?[0-9]++)?|e\+?[0-9]++| ?%)?"
    r"|(?P<colon>[:=]|->)|(?P<stop>[,;|()\[\]])"
)
_LIST = re.compile(
    r"([^0-9()]*+)(?<!-)([0-9]++(?:[ \t,;]++[0-9]++){2,}+"
    r"|(?<!\w )[0-9]++(?:,? ++|;)[0-9]++)[],; ]*+"
)
_START = re.compile(
    r"\binitial(?:ly)?\b|\bstart(?:ing)? (?:condition|state|grid|board|pattern|conf)"
    r"|^\W*(?:start|input|original(?: \w+)?)\W*$"
)
_FINAL = re.compile(r"\bfinal\b|^\W*(?:result|end|answer)\W*$")
_OVER = re.compile(r"\b(?:done|finished|complete|completed|end)\b")
_CRASH = re.compile(
    r"(?<!\bno )(?<!without )(?:error|exception)\b|^(?:killed|terminated)$"
    r"|\b(?:traceback|(?:seg)?fault|fatal|abort(?:ed)?|panic(?:ked)?|interrupt(?:ed)?|overflow)\b"
)
_OWN_LAYER = re.compile(r"z=-?[0-9]++(?:, (?:w|x[0-9]++)=-?[0-9]++)*+")
_MAX_LENGTH, _MAX_NUMBERS = 250_000, 500


class Role(Enum):
    OPEN = auto()  # the words do not say
    CYCLE = auto()
    LAYER = auto()
    COLUMN = auto()  # `x=-3`
    RULER = auto()  # a 0 above the column x=0
    TOTAL = auto()
    IDLE = auto()  # it claims nothing, like the 6 of "Running 6 cycles"
    OTHER = auto()  # data that is not compared


@dataclass(slots=True)
class Number:
    value: int
    role: Role = Role.OPEN
    axis: str | None = None
    is_announced: bool = False  # by a colon or an equals sign
    is_inferred: bool = False  # its role comes from its series, not from words
    wording: Wording = Wording.UNKNOWN
    is_answer: bool = False


@dataclass(slots=True)
class Phrase:
    line: int
    text: str
    numbers: list[Number]
    shape: str  # its words, with `#` for each number
    column: int = 0
    dimensions: int | None = None  # from "4-D"
    part: int | None = None  # the dimensions of the puzzle's part that it names
    is_start: bool = False
    is_final: bool = False
    is_silent: bool = False  # a time, or the label of a value on its line
    is_own_layer: bool = False  # it names a layer as we do, and says nothing else

    def having(self, *roles: Role) -> list[Number]:
        return [number for number in self.numbers if number.role in roles]

    @property
    def style(self) -> str:
        """The same for all lines that one `print` made."""
        return self.shape + "".join(mark for mark in ":=>/[(" if mark in self.text)

    @property
    def names_other_data(self) -> bool:
        return has_word("other", self.shape.split()) and not self.is_start

    @property
    def spells_a_number(self) -> bool:
        return bool(_SPELLED_NUMBER.search(self.shape))

    @property
    def tells_of_a_crash(self) -> bool:
        return bool(_CRASH.search(self.shape))


@dataclass
class _Gap:
    """The words between two numbers, in clauses."""

    clauses: list[list[str]] = field(default_factory=lambda: [[]])
    ends_with_colon: bool = False
    starts_with_word: bool = False

    @property
    def words(self) -> list[str]:
        return [word for clause in self.clauses for word in clause]


def own_layer(line: int, text: str) -> Phrase | None:
    """The quick way through `z=0, w=1`, of which a large printout has very many."""
    if not _OWN_LAYER.fullmatch(text):
        return None
    phrase = Phrase(line, text[:200], [], "", is_own_layer=True)
    for named in text.split(", "):
        axis, value = named.split("=")
        phrase.numbers.append(Number(whole(value), Role.LAYER, axis))
        phrase.shape += f"{axis} # "
    return phrase


def phrase_of(line: int, text: str) -> Phrase:
    if layer := own_layer(line, text.strip()):
        return layer
    phrase = Phrase(line, text.strip()[:200], [], "", column=len(text) - len(text.lstrip()))
    plain = re.sub(r"\b(?:np|numpy)\.\w++\(([^()]*+)\)", r"\1", text.strip()[:_MAX_LENGTH])
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower()
    plain = re.sub("time[- ]?step", "step", plain).replace("before any", "initial")
    untimed = _TIME.sub(" ; ", plain)
    spelled = _IN_WORDS.sub(_in_digits, untimed)
    parts = {"".join(groups) for groups in _PART.findall(spelled)}
    counts = {int("".join(groups)) for groups in _DIMENSIONS.findall(spelled)}
    rest = _IDLE.sub(" ", _DIMENSIONS.sub(" ", _PART.sub(" ", spelled)))
    rest = _OUT_OF.sub(_without_goal, rest)
    if listed := _LIST.fullmatch(rest):
        rest = f"{listed[1]} 0"
    phrase.numbers, gaps = _split(rest)
    if len(phrase.numbers) > _MAX_NUMBERS or len(text) > _MAX_LENGTH:
        phrase.numbers, gaps = [Number(0, Role.OTHER)], [gaps[0], _Gap()]
    phrase.shape = " # ".join(" ".join(map(_singular, gap.words)) for gap in gaps)
    _place(phrase.numbers, gaps)
    _count(phrase.numbers, gaps, is_part=bool(parts), is_labelled=bool(parts or counts))
    if listed and not re.fullmatch(r"[0-9]{1,3}(?:,[0-9]{3})++", listed[2]):
        phrase.numbers = _totals(phrase.numbers[0], re.findall("[0-9]++", listed[2]))
    elif listed:
        phrase.numbers[0].value = whole(listed[2].replace(",", ""))
    has_total = bool(phrase.having(Role.TOTAL, Role.OPEN))
    phrase.is_start, phrase.is_final = bool(_START.search(plain)), bool(_FINAL.search(plain))
    phrase.is_silent = untimed != plain and not has_total and len(phrase.shape.split()) < 3
    if has_total or not (_OVER.search(plain) or (untimed != plain and phrase.is_silent)):
        phrase.dimensions = counts.pop() if len(counts) == 1 else None
        phrase.part = _PART_DIMENSIONS.get(parts.pop()) if len(parts) == 1 else None
    elif "took" in plain or untimed == plain:  # "Cycle 2 took 3 ms" and "Cycle 2 done" head nothing
        phrase.numbers = phrase.having(Role.OTHER)
    return phrase


def _in_digits(match: re.Match[str]) -> str:
    return " ".join(str(_VALUES.get(word, word)) for word in match[0].split())


def _without_goal(match: re.Match[str]) -> str:
    """The 6 of "cycle 2 of 6" claims nothing, but the 849 of "112/849" may."""
    before = match.string[max(0, match.start() - 40) : match.start()]
    after = match.string[match.end() : match.end() + 40]
    is_cycle = re.search(rf"{_CYCLE}s?\W*+[0-9]++$", before) or re.match(rf" *+{_CYCLE}", after)
    return " " if is_cycle or whole(match[1]) <= _MOST_CYCLES_OUT_OF else f" ; {match[1]}"


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 2 else word


def _totals(first: Number, values: list[str]) -> list[Number]:
    """A list of numbers holds totals, unless words that we do not know stand before it."""
    role = Role.TOTAL if first.wording else Role.OTHER
    return [Number(whole(value), role, wording=first.wording) for value in values]


def _split(text: str) -> tuple[list[Number], list[_Gap]]:
    numbers, gaps = [], [_Gap()]
    is_fresh = True
    for token in _TOKEN.finditer(text):
        gap = gaps[-1]
        if digits := token["number"]:
            is_whole = (token["fraction"] or ".0") in (".0", ".00") and not re.match("0.", digits)
            value = whole(re.sub("[,_' ]", "", digits))
            is_padded = not token["fraction"] and len(digits) <= 4 and bool(gap.words)
            role = Role.OPEN if is_whole or is_padded else Role.OTHER
            numbers.append(Number(value, role, is_announced=gap.ends_with_colon))
            gaps.append(_Gap())
        elif token["stop"] or token["word"] == "and":
            gap.clauses.append([])
        elif token["word"]:
            gap.clauses[-1].append(token["word"])
            gap.starts_with_word |= is_fresh
            gap.ends_with_colon = False
        else:
            gap.ends_with_colon = True
            gap.clauses += [[]] * is_fresh
        is_fresh = bool(digits)
    return numbers, gaps


def _place(numbers: list[Number], gaps: list[_Gap]) -> None:
    """Find the cycles, the layers and the column, by the word before or after each."""
    for index, number in enumerate(numbers):
        if number.role is not Role.OPEN:
            continue
        before, after = gaps[index].words, gaps[index + 1]
        last = (before or [""])[-1]
        following = after.clauses[0][0] if after.starts_with_word else ""
        follows_layer = index > 0 and numbers[index - 1].role is Role.LAYER
        # In "active after the last cycle: 112" the number is no cycle.
        is_any_cycle = {"last", "final", "all", "this", "each", "per", "boot"} & set(before[-2:-1])
        if _AXIS.fullmatch(last) or has_word("layer", [last]):
            # In "z,w = 0,1" the names come first.
            names = list(filter(_AXIS.fullmatch, before))
            for name, named in zip(names, numbers[index : index + len(names)], strict=False):
                named.role, named.axis = Role.LAYER, name
            number.role = Role.LAYER
        elif follows_layer and not (last or number.is_announced or following):
            number.role = Role.LAYER
        elif last == "x" and len(numbers) == 1:
            number.role = Role.COLUMN
        elif has_word("cycle", [last.removesuffix("s")]) and not is_any_cycle:
            number.role, number.value = Role.CYCLE, abs(number.value)
        elif has_word("cycle", [following.removesuffix("s")]) and (
            last == "after"
            or (not number.is_announced and following.endswith("s"))
            or _wording(gaps[index].clauses[-1][-1:]) <= Wording.NONE
        ):
            is_plan = following.endswith("s") and not {"after", "state", "at"} & set(before)
            number.role = Role.IDLE if is_plan and len(numbers) == 1 else Role.CYCLE
            del after.clauses[0][0]


def _count(numbers: list[Number], gaps: list[_Gap], is_part: bool, is_labelled: bool) -> None:
    """Find the totals. A lone number has all the words of its line, and others their clause's."""
    left = [index for index, number in enumerate(numbers) if number.role is Role.OPEN]
    has_cycle = any(number.role is Role.CYCLE for number in numbers)
    for index in left:
        number, before, after = numbers[index], gaps[index], gaps[index + 1]
        label = before.clauses[-1] or ([] if index else before.words)
        if len(left) == 1:
            label = [word for gap in gaps for word in gap.words]
        elif index + 1 == len(numbers) or len(after.clauses) > 1:
            label = label + after.clauses[0]
        elif after.starts_with_word and after.clauses[0] and _wording(label) <= Wording.NONE:
            label = label if number.is_announced else [after.clauses[0].pop(0)]
        label = list(map(_singular, label))
        if has_word("other", label) or number.value < 0 < _wording(label):
            number.role = Role.OPEN if number.value < 0 and not label else Role.OTHER
            continue
        number.wording = _wording(label, is_labelled and len(left) == 1)
        number.is_answer = not has_cycle and (is_part or has_word("answer", label))
        if number.wording > Wording.NONE or (len(left) == 1 and (has_cycle or is_labelled)):
            number.role = Role.TOTAL


def _wording(label: list[str], is_labelled: bool = False) -> Wording:
    """`is_labelled` says that the line names a part of the puzzle, or its dimensions."""
    label = list(map(_singular, label))
    kinds = ("alive", "answer", "count", "cycle", "filler")
    is_known = all(any(has_word(kind, [word]) for kind in kinds) for word in label)
    is_plain = is_labelled or has_word("alive", label) or has_word("answer", label)
    if is_known and is_plain:
        return Wording.PLAIN
    if is_plain or has_word("count", label):
        return Wording.VAGUE
    return Wording.NONE if is_known else Wording.UNKNOWN
