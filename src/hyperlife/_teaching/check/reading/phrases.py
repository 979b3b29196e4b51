"""The numbers in a line of words, and what the words suggest that each is.

Words are only hints: `roles` settles the numbers that they leave open, by where the line stands.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from ...._formats.printout.parser import whole

_CYCLE = r"(?:cycle|generation|gen|(?:time ?)?step|iteration|iter|round|turn|tick|epoch)"
CYCLE_WORD = re.compile(rf"{_CYCLE}s?")
_AXIS = re.compile(r"[zw]|x[0-9]{1,5}")
_LAYER_WORDS = {"layer", "level", "slice", "plane", "depth"}
_PART_WORDS = {"part", "task", "question", "exercise", "problem", "puzzle", "example", "star"}
_ANSWER_WORDS = {"answer", "result", "final", "solution", *_PART_WORDS}
_ALIVE_WORDS = {"active", "alive", "live", "living", "population", "pop"}
_OPENING_WORDS = {"starting", "start", "begin", "beginning", "entering", "before"}
_COUNT_WORDS = {"total", "count", "cell", "cube", "sum"}
# A number beside one of these is no total, whatever else the line says.
_OTHER = re.compile(
    r"dead|inactive|empty|not|born|birth|die[ds]?|death|surviv.*|new|before|previou|change.*|"
    r"neighbou?r|checked|visited|candidate|size|width|height|row|column|bound|volume|range|"
    r"layer|m(?:in|ax)(?:imum)?|average|mean|peak|memory|[kmg]i?b|byte|id|seed|student|version|"
    r"line|file|.*error|exception|fault|signal|code|exit|expected"
)
_SPELLED = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|"
    "sixteen|seventeen|eighteen|nineteen|twenty"
)
_ORDINALS = "zeroth|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
_VALUES = {word: n for words in (_SPELLED, _ORDINALS) for n, word in enumerate(words.split("|"))}
_IN_WORDS = re.compile(
    rf"(?<![-\w])(?:{_SPELLED}|{_ORDINALS})(?= {_CYCLE})|\b(?:{_CYCLE}|part) (?:{_SPELLED})\b"
)
SPELLED_NUMBER = re.compile(
    rf"(?i)\b(?:{_SPELLED}|(?:thir|for|fif|six|seven|eigh|nine)ty|"
    r"hundred|none|extinct)\b"
)

_AMOUNT = r"[0-9][0-9:.,]*+(?:e[-+]?[0-9]++)?"
_UNIT = r" ?(?:(?:milli|micro|nano)?sec(?:ond)?s?|[mnuµμ]?s|min(?:ute)?s?|h(?:ours?)?|m)(?![a-z])"
_TIME = re.compile(
    rf"\b(?:(?:total|run|cpu|wall|execution|elapsed) ?)?(?:time(?! ?step)|elapsed|duration)"
    rf"(?:(?: [a-z]{{1,12}}){{0,2}} {_CYCLE} [0-9]++| [a-z]{{1,12}})?(?: \([a-z]{{1,7}}\))?"
    rf" *+[:=][ \t]*+{_AMOUNT}(?:{_UNIT}(?: ?{_AMOUNT}{_UNIT})*+)?"
    rf"|(?:\btook )?(?<![0-9:.,]){_AMOUNT}{_UNIT}(?! ?[:=])"
    r"|(?:\b[0-9]{4}-[0-9]{2}-[0-9]{2}[ t]?)?\b[0-9]{1,2}(?::[0-9]{2}){2}(?:[.,][0-9]++)?"
)
# Numbers that claim nothing: 3-D, 8x8, B3/S23, day17.py, and the 6 of "cycle 2 of 6".
_SETTING = re.compile(
    r"\b[0-9]{1,3}(?:-?d\b|[- ]dim[a-z]*+)|\bdim[a-z]*+ ?[:=] ?[0-9]++|\b[0-9]++(?:[x×][0-9]++)++"
    r"|\bb[0-9]*+/s[0-9]*+|(?<=[0-9])(?: ?/ ?| of )[0-9]++|(?<=[0-9])(?:st|nd|rd|th)\b|\(s\)"
    r"|\b\w{1,40}\.(?:py|exe|txt|java)\b|\bexit code 0\b"
)
_TOKEN = re.compile(
    r"(?P<word>\bx[0-9]{1,5}\b(?= ?[=:])|[^\W\d_]++)"
    r"|(?P<number>(?:(?<![-0-9])-)?(?:[0-9]{1,3}(?:[,_'][0-9]{3})++(?![0-9])"
    r"|(?<=[:=] )[0-9]{1,3}(?: [0-9]{3})++$|[0-9]++))"
    r"(?P<fraction>\.[0-9]++(?:e[-+]?[0-9]++)?|e\+?[0-9]++| ?%)?"
    r"|(?P<colon>[:=]|->)|(?P<stop>[,;|()\[\]])"
)
_START = re.compile(
    r"\binitial(?:ly)?\b|\bbefore any\b|\bstart(?:ing)? (?:condition|state|grid|board|pattern|conf)"
    r"|^\W*(?:start|input|original(?: \w+)?)\W*$"
)
_FINAL = re.compile(r"\bfinal\b|^\W*(?:result|end|answer)\W*$")
_PUNCTUATION = frozenset(":=>/[(")
_MAX_NUMBERS = 500
MAX_LENGTH = 250_000


class Role(Enum):
    OPEN = auto()
    CYCLE = auto()
    LAYER = auto()
    COLUMN = auto()  # `x=-3`
    RULER = auto()  # a 0 above the column x=0
    ALIVE = auto()  # a total, and the words say so
    COUNT = auto()  # of something: a total, unless another line is more surely one
    ANSWER = auto()  # the total of the last cycle
    GUESS = auto()  # might be a total
    LABEL = auto()  # the 1 of "Part 1": it claims nothing
    OTHER = auto()  # data that is not compared


@dataclass(slots=True)
class Number:
    value: int
    role: Role = Role.OPEN
    axis: str | None = None
    is_announced: bool = False  # by a colon or an equals sign
    may_be_title: bool = False  # as in "Day 17: Conway Cubes"


@dataclass(slots=True)
class Phrase:
    line: int
    text: str
    numbers: list[Number]
    shape: str  # the same for all lines that one `print` made
    is_start: bool = False
    is_final: bool = False
    is_silent: bool = False  # a time, or the label of a value on its line
    column: int = 0

    def having(self, *roles: Role) -> list[Number]:
        return [number for number in self.numbers if number.role in roles]

    @property
    def punctuation(self) -> frozenset[str]:
        return frozenset(self.text) & _PUNCTUATION

    @property
    def names_other_data(self) -> bool:
        return any(map(_OTHER.fullmatch, self.shape.split())) and not self.is_start


@dataclass
class _Gap:
    """The words between two numbers, in clauses."""

    clauses: list[list[str]] = field(default_factory=lambda: [[]])
    ends_with_colon: bool = False
    starts_with_word: bool = False

    @property
    def words(self) -> list[str]:
        return [word for clause in self.clauses for word in clause]


def phrase_of(line: int, text: str) -> Phrase:
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text.strip()).lower()
    untimed = _TIME.sub(" ; ", plain)
    spelled = _IN_WORDS.sub(_in_digits, untimed)
    numbers, gaps = _split(_SETTING.sub(" ", spelled))
    if len(numbers) > _MAX_NUMBERS:
        numbers, gaps = [Number(0, Role.OTHER)], gaps[:2]
    shape = " # ".join(" ".join(map(_singular, gap.words)) for gap in gaps)
    _hint(numbers, gaps)
    if len(numbers) == 1 and re.fullmatch(r"[^\W\d]++ [0-9]++: [^0-9]*[a-z] [^0-9]++", plain):
        numbers[0].may_be_title = True
    is_time = untimed != plain and shape in ("", "cycle # ", "generation # ", "step # ")
    if is_time:
        numbers = numbers if "took" not in plain else []
    return Phrase(
        line,
        text.strip()[:200],
        numbers,
        shape,
        is_start=bool(_START.search(plain)),
        is_final=bool(_FINAL.search(plain)),
        is_silent=is_time,
        column=len(text) - len(text.lstrip()),
    )


def _in_digits(match: re.Match[str]) -> str:
    return " ".join(str(_VALUES.get(word, word)) for word in match[0].split())


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 2 else word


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


def _hint(numbers: list[Number], gaps: list[_Gap]) -> None:
    """Left to right, each number uses up the words that are its own."""
    every_word = {_singular(word) for gap in gaps for word in gap.words}
    for index, number in enumerate(numbers):
        before, after = gaps[index], gaps[index + 1]
        if number.role is Role.OPEN and not _hint_place(numbers, gaps, index):
            label = before.clauses[-1] or ([] if index else before.words)
            if index + 1 == len(numbers) or len(after.clauses) > 1:
                label = label + after.clauses[0]
            elif after.starts_with_word and not number.is_announced and _is_vague(label):
                label = [after.clauses[0].pop(0)]
            words = set(map(_singular, label))
            number.role = _kind_of_count(words)
            is_last_open = number.role is Role.OPEN and index + 1 == len(numbers)
            if is_last_open and any(other.role in (Role.CYCLE, Role.LABEL) for other in numbers):
                number.role = _kind_of_count(every_word)
                if number.role is Role.OPEN and not words:
                    number.role = Role.COUNT
    if len(numbers) == 2 and numbers[0].role is Role.CYCLE and _OPENING_WORDS & {*gaps[0].words}:
        numbers[1].role = Role.OTHER  # "Starting cycle 2 with 11 cubes" counts those of cycle 1
    if len(numbers) == 1 and numbers[0].role is Role.CYCLE:
        # "Running 6 cycles" heads nothing.
        is_plural = any(word.endswith("s") for word in _cycle_words(gaps))
        if is_plural and not every_word & {"after", "state", "at"}:
            numbers[0].role = Role.LABEL


def _cycle_words(gaps: list[_Gap]) -> list[str]:
    return [word for gap in gaps for word in gap.words if CYCLE_WORD.fullmatch(word)]


def _hint_place(numbers: list[Number], gaps: list[_Gap], index: int) -> bool:
    """Whether the words make a number a cycle, a layer, a column or a mere label."""
    number, before, after = numbers[index], gaps[index], gaps[index + 1]
    last = (before.words or [""])[-1]
    following = after.clauses[0][0] if after.starts_with_word else ""
    previous = numbers[index - 1] if index else None
    if _AXIS.fullmatch(last) or last in _LAYER_WORDS:
        # In "z,w = 0,1" the names come first.
        names = [word for word in before.words if _AXIS.fullmatch(word)]
        for name, named in zip(names, numbers[index : index + len(names)], strict=False):
            named.role, named.axis = Role.LAYER, name
        number.role = Role.LAYER
    elif (
        previous and previous.role is Role.LAYER and not (last or number.is_announced or following)
    ):
        number.role = Role.LAYER
    elif last == "x" and len(numbers) == 1:
        number.role = Role.COLUMN
    elif CYCLE_WORD.fullmatch(last) and not _follows_final(before):
        number.role, number.value = Role.CYCLE, abs(number.value)
    elif CYCLE_WORD.fullmatch(following) and (
        last == "after"
        or (not number.is_announced and following.endswith("s"))
        or _is_vague(before.clauses[-1][-1:])
    ):
        number.role = Role.CYCLE
        if index + 1 < len(numbers):
            del after.clauses[0][0]
    elif last in _PART_WORDS and not number.is_announced:
        number.role = Role.LABEL
    return number.role is not Role.OPEN


def _follows_final(before: _Gap) -> bool:
    """In "active after the last cycle: 112" the number is no cycle."""
    return bool({"last", "final", "all", "this", "each", "per"} & set(before.words[-2:-1]))


def _is_vague(words: list[str]) -> bool:
    return _kind_of_count(set(map(_singular, words))) is Role.OPEN


def _kind_of_count(words: set[str]) -> Role:
    if any(map(_OTHER.fullmatch, words)):
        return Role.OTHER
    for role, known in (
        (Role.ANSWER, _ANSWER_WORDS),
        (Role.ALIVE, _ALIVE_WORDS),
        (Role.COUNT, _COUNT_WORDS),
    ):
        if words & known:
            return role
    return Role.OPEN
